"""The jobs of this app's topics."""

import supplychain.duties.tasks
import supplychain.imports.tasks
import supplychain.standards.tasks  # noqa: F401
