"""Datasets' pages and downloads."""

import json

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from analytics.datasets import package, selectors, services
from analytics.researchers.selectors import may_research
from core.actors import Actor
from core.files.tables import csv_lines
from core.web import actions
from core.web.middleware import Request
from core.web.pages import download, is_set, paginate


class Freeze(actions.Action):
    title, button, done = "Freeze a dataset", "Freeze it", "The dataset is frozen."
    explanation = (
        "It takes the next number, and can never be changed or removed, since others will cite it."
    )
    licence = forms.ChoiceField(
        label="Licence of its tables", choices=[(name, name) for name in package.LICENCES]
    )

    def perform(self) -> str:
        return services.freeze(actor=self.actor, **self.cleaned_data).get_absolute_url()


@require_safe
def index(request: Request) -> HttpResponse:
    page = paginate(request, selectors.datasets().defer("descriptor"), 30)
    return render(request, "analytics/datasets/datasets.html", {"page": page})


@login_required
def freeze(request: Request) -> HttpResponse:
    viewer = request.viewer
    viewer.require_operator()
    return actions.handle(request, {"": Freeze}, "", viewer, None, reverse("datasets"))


@require_safe
def detail(request: Request, number: int) -> HttpResponse:
    dataset = get_object_or_404(selectors.datasets(), number=number)
    context = {
        "dataset": dataset,
        "package": json.loads(dataset.descriptor),
        "may_research": may_research(request.viewer),
        "may_read_groups": selectors.may_read_groups(request.viewer),
    }
    return render(request, "analytics/datasets/dataset.html", context)


def zipped(viewer: Actor, number: int, with_text: bool) -> HttpResponse:
    dataset = get_object_or_404(selectors.downloadable(viewer), number=number)
    name = f"dataset-{number}{'-with-text' if with_text else ''}.zip"
    return HttpResponse(
        selectors.archive(viewer, dataset, with_text=with_text),
        "application/zip",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


@login_required
@require_safe
def archive(request: Request, number: int) -> HttpResponse:
    return zipped(request.viewer, number, is_set(request.GET, "text"))


@login_required
@require_safe
def groups(request: Request, number: int) -> HttpResponseBase:
    if not selectors.may_read_groups(request.viewer):
        raise Http404
    dataset = get_object_or_404(selectors.datasets(), number=number)
    header, *rows = selectors.groups(request.viewer, dataset)
    return download(csv_lines(header, rows), f"dataset-{number}-groups.csv")
