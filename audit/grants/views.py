"""Grants, as the operator, the auditor and the audited each see them."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from audit.findings import selectors as findings
from audit.grants import forms, selectors, trail
from audit.grants.events import AUDIT_EXPORTED
from core.web import actions
from core.web.middleware import Request
from core.web.pages import paginate


@login_required
@require_safe
def index(request: Request) -> HttpResponse:
    page = paginate(request, selectors.grants(request.viewer), 50)
    context = {"page": page, "grants": selectors.name_scopes(request.viewer, page)}
    return render(request, "audit/grants/grants.html", context)


@login_required
def give(request: Request) -> HttpResponse:
    request.viewer.require_operator()
    back = reverse("grants")
    return actions.handle(request, {"": forms.GiveGrant}, "", request.viewer, None, back)


@login_required
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    viewer = request.viewer
    [grant] = selectors.name_scopes(viewer, [get_object_or_404(selectors.grants(viewer), pk=pk)])
    is_party = selectors.is_party(viewer, grant)
    opened = selectors.deployments_of(grant)
    context = {
        "grant": grant,
        "is_party": is_party,
        "is_auditor": viewer.user == grant.auditor,
        "opened": opened if is_party else opened.filter(deployer__in=viewer.organisations()),
        "findings": findings.findings(viewer).filter(grant=grant),
        "page": paginate(request, trail.of(grant), 25) if is_party else None,
        "exported": AUDIT_EXPORTED,
    }
    return render(request, "audit/grants/grant.html", context)


@login_required
def revoke(request: Request, pk: int) -> HttpResponse:
    viewer = request.viewer
    grant = get_object_or_404(selectors.grants(viewer), pk=pk)
    viewer.require_operator()
    back, subject = grant.get_absolute_url(), f"Grant {pk} · {grant.auditor}"
    return actions.handle(request, {"": forms.RevokeGrant}, "", viewer, grant, back, subject)
