"""What this topic registers at start-up."""

import supplychain.duties.panels  # noqa: F401
