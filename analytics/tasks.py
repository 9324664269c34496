"""This app's jobs, and what it registers with lower apps."""

from django.urls import reverse

import analytics.dashboard.snapshots  # noqa: F401
from analytics.models.scorecards import ScorecardReply
from analytics.researchers.selectors import actor_for_key
from core import erasure
from core.accounts.selectors import key_sources, triagers


def _scorecard(reply: ScorecardReply) -> erasure.Page:
    url = reverse("scorecard", args=[reply.organisation.slug])
    return erasure.Page(url, triagers(reply.organisation))


key_sources.append(actor_for_key)
erasure.may_quote(ScorecardReply, "text", page=_scorecard)
