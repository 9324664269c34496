"""The register's pages. What is published needs no account."""

import json
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from core.actors import Actor
from core.errors import Forbidden, Refused
from core.files.tables import csv_lines
from core.web import actions
from core.web.middleware import Request
from core.web.pages import download, ids_in, paginate
from incidents.reports import access
from monitoring.evaluations import authors, forms, grid, selectors, services
from monitoring.evaluations.cards import comparison, layout, reading
from monitoring.evaluations.outcomes import charts, example, export, figures
from monitoring.models.evaluations import Evaluation, name_of
from supplychain.duties.selectors import tier_of
from supplychain.lineage import selectors as registry
from supplychain.models import Release
from supplychain.registry import selectors as registry_selectors

Method = Evaluation.Method


def _subject(kind: str, pk: int) -> services.Subject:
    if kind == "model":
        return get_object_or_404(registry.ai_models(), pk=pk)
    return get_object_or_404(registry_selectors.releases(), pk=pk)


def _evaluation(request: Request, pk: int) -> Evaluation:
    return get_object_or_404(selectors.evaluations(request.viewer), pk=pk)


@require_safe
def index(request: Request) -> HttpResponse:
    viewer, method = request.viewer, request.GET.get("method", "")
    found = selectors.evaluations(viewer).defer("content")
    own = [] if viewer.is_operator else access.deployments(viewer).exclude(releases=None)[:6]
    context = {
        "page": paginate(request, found.filter(method=method) if method in Method else found, 25),
        "methods": Method.choices,
        "method": method if method in Method else "",
        "grids": list(filter(None, (grid.of_deployment(viewer, item) for item in own))),
        "ai_models": registry.ai_models().filter(provider__in=viewer.organisations())[:12],
    }
    return render(request, "monitoring/evaluations/index.html", context)


@require_safe
def register(request: Request, kind: str, pk: int) -> HttpResponse:
    viewer, subject = request.viewer, _subject(kind, pk)
    scope, found = services.scope_of(subject), grid.grid(viewer, subject)
    own = selectors.evaluations(viewer).filter(**{"ai_model" if kind == "model" else kind: subject})
    context: dict[str, Any] = {
        "kind": kind,
        "name": name_of(subject),
        "scope": scope,
        "grid": found,
        "standing": authors.standing(viewer, scope),
        "page": paginate(request, own.defer("content"), 25),
        "protocols": selectors.protocols(viewer).filter(**selectors.of(scope))[:50],
    }
    if isinstance(subject, Release):
        releases = subject.deployment.releases.reverse()[:12]
        context |= {"releases": releases, "tier": tier_of(subject.deployment).label.lower()}
    return render(request, "monitoring/evaluations/grid.html", context)


@login_required
def add(request: Request, kind: str, pk: int, action: str) -> HttpResponse:
    viewer, subject = request.viewer, _subject(kind, pk)
    authors.require_standing(viewer, services.scope_of(subject))
    back = grid.address(subject)
    return actions.handle(request, forms.ADDITIONS, action, viewer, subject, back, name_of(subject))


def _audit(viewer: Actor, audit: Evaluation, others: list[Evaluation]) -> dict[str, Any]:
    found = figures.figures(viewer, audit)
    twins = (other for other in others if other.sha256 == audit.sha256)
    return {
        "figures": found,
        "groups_chart": charts.of_groups(found.result, audit.rule),
        "conditions_chart": charts.of_conditions(found.sensitivity, audit.rule),
        "twins": [other for other in twins if other.subject != audit.subject],
    }


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    viewer, evaluation = request.viewer, _evaluation(request, pk)
    if evaluation.method == Method.RETEST:
        return redirect(evaluation.retest)
    others = selectors.comparable(viewer, evaluation) if evaluation.content else []
    context: dict[str, Any] = {
        "evaluation": evaluation,
        "grid": grid.grid(viewer, evaluation.subject),
        "may_manage": authors.may_manage(viewer, evaluation),
        "runs": evaluation.protocol and selectors.runs(evaluation.protocol),
        "others": others,
    }
    if evaluation.method == Method.CARD:
        card = json.loads(evaluation.content)
        context |= {"sections": layout.sections(card), "cautions": reading.cautions(card)}
    elif evaluation.method == Method.OUTCOMES:
        context |= _audit(viewer, evaluation, others)
    return render(request, f"monitoring/evaluations/{evaluation.method}.html", context)


def weigh(viewer: Actor, first: Evaluation, second: Evaluation) -> Any:
    """Compare two evaluations: two cards' methods, or the ranking of two audits."""
    if first.method != second.method or not first.content:
        raise Refused("Only two Fairness Cards, or two outcome audits, can be compared.")
    if first.method == Method.CARD:
        return comparison.compare(json.loads(first.content), json.loads(second.content))
    return figures.ranking(viewer, first, second)


@require_safe
def compare(request: Request, pk: int) -> HttpResponse:
    other = ids_in([request.GET.get("with", "")]) or [0]
    first, second = _evaluation(request, pk), _evaluation(request, other[0])
    found = weigh(request.viewer, first, second)
    names = [item.subject_name for item in (first, second)]
    if names[0] == names[1]:
        names = [f"Evaluation {item.pk}" for item in (first, second)]
    context = {"first": first, "second": second, "found": found, "names": names}
    if first.method == Method.OUTCOMES:
        context["chart"] = charts.of_ranking(found, names[0], names[1], first.rule)
        context["groups_differ"] = figures.groups_differ(first, second)
    return render(request, f"monitoring/evaluations/compare_{first.method}.html", context)


@require_safe
def export_file(request: Request, pk: int, suffix: str) -> HttpResponseBase:
    evaluation = _evaluation(request, pk)
    if evaluation.method == Method.CARD and suffix in ("yaml", "json"):
        write = layout.as_yaml if suffix == "yaml" else layout.as_json
        text = write(json.loads(evaluation.content))
        return download([text], f"fairness-card-{pk}.{suffix}", f"application/{suffix}")
    if evaluation.method == Method.OUTCOMES and suffix == "csv":
        rows = export.rows(figures.figures(request.viewer, evaluation))
        return download(csv_lines(export.HEADER, rows), f"outcome-audit-{pk}.csv")
    raise Http404


@require_safe
def example_table(request: Request) -> HttpResponseBase:
    return download(example.lines(), "fictional-cases.csv")


@require_safe
def protocol(request: Request, pk: int) -> HttpResponse:
    viewer = request.viewer
    found = get_object_or_404(selectors.protocols(viewer), pk=pk)
    runs = selectors.evaluations(viewer).filter(protocol=found).defer("content")
    context = {
        "protocol": found,
        "runs": selectors.runs(found),
        "page": paginate(request, runs.reverse(), 50),
        "may_manage": authors.may_manage(viewer, found),
    }
    return render(request, "monitoring/evaluations/protocol.html", context)


def _change(request: Request, item: Any, action: str) -> HttpResponse:
    viewer, back = request.viewer, item.get_absolute_url()
    if not authors.may_manage(viewer, item):
        raise Forbidden("Only whoever recorded this, or the operator, can do that.")
    return actions.handle(request, forms.CHANGES, action, viewer, item, back, item.title)


@login_required
def change(request: Request, pk: int, action: str) -> HttpResponse:
    return _change(request, _evaluation(request, pk), action)


@login_required
def publish_protocol(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(selectors.protocols(request.viewer), pk=pk)
    return _change(request, found, "publish")
