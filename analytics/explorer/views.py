"""The explorer's page, and its tables as CSV."""

from itertools import zip_longest

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from analytics.explorer import citing
from analytics.explorer.answers import INTERVAL, VIEWS, View
from analytics.explorer.question import Question
from analytics.explorer.selectors import Selection, suggestions
from analytics.researchers.selectors import may_research
from core import rates
from core.actors import Actor
from core.errors import Refused
from core.files.tables import csv_lines
from core.web.middleware import Request
from core.web.pages import download, paginate

FILES_ONLY = ("licence", "link")
MAP_RATE = (20, "minute")  # anyone may ask, and each new map takes seconds


def view_named(name: str) -> View:
    if name not in VIEWS:
        raise Http404
    return VIEWS[name]


def select(request: HttpRequest, viewer: Actor, name: str, question: Question) -> Selection:
    if name == "map" and not may_research(viewer):
        rates.spend("map", rates.client_of(request), MAP_RATE)
    asked = question.cleaned_data
    cell = [(asked[f"{side}s"], asked[side]) for side in ("row", "column") if asked[side]]
    return Selection(viewer, question, cell if name == "list" else ())


@require_safe
def explore(request: Request, name: str = "trends") -> HttpResponse:
    view, question = view_named(name), Question(request.GET)
    context = {
        "views": VIEWS,
        "name": name,
        "view": view,
        "form": question,
        "view_settings": [question[setting] for setting in view.settings],
        "query": question.query(*view.settings),
        "may_research": may_research(request.viewer),
        "suggestions": suggestions(),
        "site_url": settings.SITE_URL,
    }
    if question.is_valid():
        selection = select(request, request.viewer, name, question)
        answer = view.answer(selection)
        shown = (
            [pair for pair in zip(answer.columns, row, strict=True) if pair[0] not in FILES_ONLY]
            for row in answer.rows
        )
        context |= {
            "answer": answer,
            "shares": INTERVAL,
            "page": paginate(request, list(zip_longest(shown, answer.links)), 25),
            "notes": citing.notes(view, selection),
            "citation": citing.citation(name, selection),
        }
    return render(
        request, "analytics/explorer/explore.html", context, status=400 if question.errors else 200
    )


@require_safe
def table(request: Request, name: str) -> HttpResponseBase:
    view, question = view_named(name), Question(request.GET)
    for field, errors in question.errors.items():
        raise Refused(f"{field}: {errors[0]}")
    answer = view.answer(select(request, request.viewer, name, question))
    return download(csv_lines(answer.columns, answer.rows), f"{name}.csv")
