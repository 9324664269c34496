"""The explorer's page, and its tables as CSV."""

from django.conf import settings
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from analytics.explorer import citing
from analytics.explorer.answers import INTERVAL, VIEWS, View
from analytics.explorer.question import Question
from analytics.explorer.selectors import Selection, suggestions
from analytics.researchers.selectors import may_research
from core.errors import Refused
from core.tables import csv_lines
from core.web.middleware import Request
from core.web.pages import download, paginate


def view_named(name: str) -> View:
    if name not in VIEWS:
        raise Http404
    return VIEWS[name]


@require_safe
def explore(request: Request, name: str = "trends") -> HttpResponse:
    view, question = view_named(name), Question(request.GET)
    asked = request.GET.copy()
    for key in list(asked):
        if key not in question.fields or not asked[key]:
            del asked[key]
    query = f"?{asked.urlencode()}" if asked else ""
    context = {
        "views": VIEWS,
        "name": name,
        "view": view,
        "form": question,
        "view_settings": [question[setting] for setting in view.settings],
        "query": query,
        "may_research": may_research(request.viewer),
        "suggestions": suggestions(),
        "site_url": settings.SITE_URL,
    }
    if question.is_valid():
        selection = Selection(request.viewer, question.cleaned_data)
        answer = view.answer(selection)
        context |= {
            "answer": answer,
            "shares": INTERVAL,
            "page": paginate(
                request, [list(zip(answer.columns, row, strict=True)) for row in answer.rows], 50
            ),
            "notes": citing.notes(view, selection),
            "citation": citing.citation(view, request.path + query),
        }
    return render(request, "research/explore.html", context, status=400 if question.errors else 200)


@require_safe
def table(request: Request, name: str) -> HttpResponseBase:
    view, question = view_named(name), Question(request.GET)
    for field, errors in question.errors.items():
        raise Refused(f"{field}: {errors[0]}")
    answer = view.answer(Selection(request.viewer, question.cleaned_data))
    return download(csv_lines(answer.columns, answer.rows), f"{name}.csv")
