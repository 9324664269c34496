"""What this app's topics register at start-up."""

import supplychain.duties.panels
import supplychain.imports.tasks
import supplychain.standards.tasks  # noqa: F401
from core import erasure
from supplychain.models import Amendment, LinkNote
from supplychain.models.duties import Assessment

erasure.may_quote(LinkNote, "text")
erasure.may_quote(Amendment, "reason")
erasure.may_quote(Assessment, "reason", deployment="deployment")
