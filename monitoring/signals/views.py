"""The pages of signals, and of what is being watched."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from core import clock
from core.actors import Actor
from core.rights import Right
from core.web import actions
from core.web.middleware import Request
from core.web.pages import paginate
from incidents.grouping import selectors as patterns
from incidents.reports import access
from monitoring.models.signals import Signal
from monitoring.signals import charts, fixes, readiness, selectors
from monitoring.signals.forms import ACTIONS
from monitoring.signals.voices import ReportHistory
from monitoring.signals.wording import percent, worded, wording
from supplychain.duties.selectors import base_rate_versions


@login_required
@require_safe
def index(request: Request) -> HttpResponse:
    viewer, found = request.viewer, selectors.signals(request.viewer)
    deployment = None
    if slug := request.GET.get("deployment", "").replace("\0", ""):
        deployment = get_object_or_404(access.deployments(viewer), slug=slug)
        found = selectors.of_deployment(viewer, deployment)
    counts = dict(found.order_by().values_list("state").annotate(Count("pk")))
    state = next((s for s in Signal.State if s == request.GET.get("state")), Signal.State.OPEN)
    page = paginate(request, found.filter(state=state).defer("series"), 30)
    context = {
        "page": page,
        "signals": worded(viewer, page),
        "state": state,
        "tabs": [(item, counts.get(item, 0)) for item in Signal.State],
        "deployment": deployment,
    }
    return render(request, "monitoring/signals/index.html", context)


@login_required
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    viewer = request.viewer
    signal = get_object_or_404(selectors.signals(viewer), pk=pk)
    context = {
        "signal": signal,
        "wording": wording(viewer, signal),
        "charts": charts.of_signal(viewer, signal),
        "may_answer": viewer.may(Right.TRIAGE, signal.owner.pk),
        "incident": signal.incident.current() if signal.incident else None,
    }
    if signal.kind == Signal.Kind.UPSTREAM:
        context |= _upstream(viewer, signal)
    elif signal.kind == Signal.Kind.SUBGROUP and signal.deployment:
        group = signal.facts["group"]
        context["versions"] = [
            (rates, percent(rates.shares[group]) if group in rates.shares else "Left out")
            for rates in base_rate_versions(viewer, signal.deployment).reverse()[:10]
        ]
    return render(request, "monitoring/signals/signal.html", context)


def _upstream(viewer: Actor, signal: Signal) -> dict[str, Any]:
    pattern = patterns.patterns(viewer).filter(pk=patterns.leads_to(signal.pattern_id or 0)).first()
    own = signal.affected.filter(deployer__in=viewer.organisations(Right.TRIAGE))
    return {
        "pattern": patterns.view(viewer, pattern) if pattern else None,
        "harm": selectors.kind_of_harm(signal),
        "may_refer": viewer.is_operator or own.exists(),
    }


@login_required
def act(request: Request, pk: int, name: str) -> HttpResponse:
    viewer = request.viewer
    signal = get_object_or_404(selectors.signals(viewer), pk=pk)
    viewer.require(Right.TRIAGE, signal.owner.pk)
    back, subject = signal.get_absolute_url(), wording(viewer, signal).title
    return actions.handle(request, ACTIONS, name, viewer, signal, back, subject)


@login_required
@require_safe
def deployments(request: Request) -> HttpResponse:
    found = access.deployments(request.viewer)
    found = found.annotate(open=Count("signals", filter=Q(signals__state=Signal.State.OPEN)))
    page = paginate(request, found.order_by("-open", "name"), 50)
    return render(request, "monitoring/signals/deployments.html", {"page": page})


@login_required
@require_safe
def of_deployment(request: Request, slug: str) -> HttpResponse:
    viewer = request.viewer
    deployment = get_object_or_404(access.deployments(viewer), slug=slug)
    report_history = ReportHistory(deployment)
    landed = fixes.landed(deployment.incidents.all())[: readiness.MAX_FIXES]
    verdicts = list(
        filter(None, (readiness.verdict(incident, report_history) for incident in landed))
    )
    waiting = selectors.of_deployment(viewer, deployment).filter(state=Signal.State.OPEN)
    context = {
        "deployment": deployment,
        "since": report_history.listed_on,
        "signals": worded(viewer, waiting[:5]),
        "surges": readiness.of_surges(report_history),
        "subgroups": readiness.of_subgroups(viewer, deployment),
        "upstream": readiness.of_upstream(deployment),
        "fixes": readiness.of_fixes((clock.today() - report_history.listed_on).days, verdicts),
        "verdicts": worded(viewer, verdicts),
        "usage": deployment.usage.first(),
        "may_send": viewer.may(Right.RELEASE, deployment.deployer_id),
    }
    return render(request, "monitoring/signals/deployment.html", context)


@login_required
@require_safe
def of_incident(request: Request, pk: int) -> HttpResponse:
    viewer = request.viewer
    inside = access.incidents(viewer).filter(deployment__in=access.deployments(viewer))
    incident = get_object_or_404(inside, pk=pk).current()
    if incident.pk != pk:
        return redirect("incident_monitoring", incident.pk)
    report_history = ReportHistory(incident.deployment)
    verdict = readiness.verdict(incident, report_history)
    own = selectors.signals(viewer).filter(incident__in=incident.family())
    context = {
        "incident": incident,
        "surges": readiness.of_surges(report_history, incident),
        "signals": worded(viewer, own[:20]),
        "wording": wording(viewer, verdict) if verdict else None,
        "charts": charts.of_signal(viewer, verdict) if verdict else [],
    }
    return render(request, "monitoring/signals/incident.html", context)
