"""The events of scorecards."""

from core.log.kinds import EventKind

SCORECARD_REPLIED = EventKind("scorecard.replied")
