"""What this app registers with lower ones. It has no jobs."""

from analytics.models.scorecards import ScorecardReply
from analytics.researchers.selectors import actor_for_key
from core import erasure
from core.accounts.selectors import key_sources

key_sources.append(actor_for_key)
erasure.may_quote(ScorecardReply, "text")
