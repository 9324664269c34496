"""The table of organisations' replies to their scorecards."""

from django.db import models

from core import clock
from core.models import Audited, Organisation


class ScorecardReply(Audited):
    """An organisation's reply to its scorecard. The newest is shown; earlier ones are kept."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="+")
    text = models.TextField()
    written_by = models.CharField(max_length=100)
    written_at = models.DateTimeField(default=clock.now)

    aspects = {"content": ("organisation_id", "text", "written_by", "written_at")}
