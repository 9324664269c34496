"""A deployer's own themes may quote a report."""

from core.erasure import Quoting
from incidents.models import OwnTheme

QUOTING = Quoting(OwnTheme, ["title", "definition", "examples"], deployment="deployment")
