"""The public pages of findings, and the forms behind them."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from audit.findings import forms, selectors
from audit.grants.selectors import grants
from audit.models import Finding
from core.actors import Actor
from core.errors import Forbidden
from core.web import actions
from core.web.middleware import Request
from core.web.pages import paginate
from incidents.reports import access


@require_safe
def index(request: Request) -> HttpResponse:
    found = selectors.findings(request.viewer)
    if slug := request.GET.get("organisation", "").replace("\0", ""):
        found = found.filter(organisation__slug=slug)
    return render(request, "audit/findings/findings.html", {"page": paginate(request, found, 25)})


def _allowed(viewer: Actor, finding: Finding) -> dict[str, bool]:
    return {
        "reply": selectors.may_reply(viewer, finding),
        "withdraw": viewer.is_operator or selectors.is_author(viewer, finding),
    }


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    viewer = request.viewer
    finding = get_object_or_404(selectors.findings(viewer), pk=pk)
    incident = selectors.incident_of(viewer, finding)
    context = {
        "finding": finding,
        "incident": incident,
        "is_inside": incident and access.is_insider(viewer, incident.deployment),
        "may": _allowed(viewer, finding),
    }
    return render(request, "audit/findings/finding.html", context)


@login_required
def publish(request: Request, pk: int) -> HttpResponse:
    viewer = request.viewer
    grant = get_object_or_404(grants(viewer), pk=pk)
    if viewer.user != grant.auditor:
        raise Forbidden("Only the auditor of this grant can publish a finding under it.")
    back = grant.get_absolute_url()
    return actions.handle(request, {"": forms.PublishFinding}, "", viewer, grant, back)


@login_required
def act(request: Request, pk: int, action: str) -> HttpResponse:
    viewer = request.viewer
    finding = get_object_or_404(selectors.findings(viewer), pk=pk)
    if not _allowed(viewer, finding).get(action, True):
        raise Forbidden(f"You cannot {action} here.")
    back = finding.get_absolute_url()
    return actions.handle(request, forms.ACTIONS, action, viewer, finding, back, str(finding))
