"""A reply to a scorecard is public, and may quote a report."""

from django.urls import reverse

from analytics.models.scorecards import ScorecardReply
from core.accounts.selectors import triagers
from core.erasure import Page, Quoting


def _scorecard(reply: ScorecardReply) -> Page:
    url = reverse("scorecard", args=[reply.organisation.slug])
    return Page(url, triagers(reply.organisation))


QUOTING = Quoting(ScorecardReply, ["text"], page=_scorecard)
