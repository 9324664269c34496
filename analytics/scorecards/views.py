"""Scorecards' public pages."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from analytics.scorecards import selectors, services
from core.files.tables import csv_lines
from core.web import actions
from core.web.forms import Text
from core.web.middleware import Request
from core.web.pages import download, paginate

COLUMNS = ("organisation", "role", "score", "unit", "status", "value", "low", "high")


class Reply(actions.Action):
    title, button, done = "Reply to your scorecard", "Publish the reply", "Your reply is public."
    explanation = "Anyone can read it, beside the scores. It takes the place of any earlier reply."
    text = Text(label="Your reply", rows=6)
    written_by = forms.CharField(label="Your name or job title")

    def perform(self) -> None:
        services.reply(actor=self.actor, organisation=self.target, **self.cleaned_data)


@require_safe
def index(request: Request) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "")
    page = paginate(request, selectors.organisations(query), 20)
    cards = [selectors.scorecard(item) for item in page if item.has_joined]
    absent = [item for item in page if not item.has_joined]
    context = {"query": query, "page": page, "cards": cards, "absent": absent}
    return render(request, "analytics/scorecards/scorecards.html", context)


@require_safe
def method(request: Request) -> HttpResponse:
    context = {"fewest": selectors.MIN_CASES, "fewest_ended": selectors.MIN_ENDED}
    return render(request, "analytics/scorecards/scoring.html", context)


@require_safe
def detail(request: Request, slug: str) -> HttpResponse:
    found = get_object_or_404(selectors.organisations(), slug=slug)
    context = {
        "card": selectors.scorecard(found),
        "may_reply": services.may_reply(request.viewer, found),
    }
    return render(request, "analytics/scorecards/scorecard.html", context)


@require_safe
def table(request: Request, slug: str) -> HttpResponseBase:
    card = selectors.scorecard(get_object_or_404(selectors.organisations(), slug=slug))
    rows: list[list[Any]] = [
        [role, item.name, item.unit, item.status, item.value, item.low, item.high]
        for role, scores in [*card.roles, ("unranked", card.unranked)]
        for item in scores
    ]
    status = "measured" if card.has_joined else "never_joined"
    rows += [
        ["", f"disclosures_{name}", "count", status, count, None, None]
        for name, count in card.disclosures._asdict().items()
    ]
    named = ([card.organisation.name, *row] for row in rows)
    return download(csv_lines(COLUMNS, named), "scorecard.csv")


@login_required
def reply(request: Request, slug: str) -> HttpResponse:
    found = get_object_or_404(selectors.organisations(), slug=slug)
    if not services.may_reply(request.viewer, found):
        raise PermissionDenied
    back = reverse("scorecard", args=[slug])
    return actions.handle(request, {"": Reply}, "", request.viewer, found, back, found.name)
