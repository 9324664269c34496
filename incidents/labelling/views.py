"""A product's themes, and the pages that correct them."""

from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from core.rights import Right
from core.web.actions import handle
from core.web.middleware import Request
from core.web.pages import ids_in
from incidents.labelling import forms, selectors
from incidents.reports import access
from supplychain.models import Deployment


def _themes_url(deployment: Deployment) -> str:
    return f"{reverse('themes')}?deployment={deployment.slug}"


def _back(request: Request, otherwise: str) -> str:
    back = request.GET.get("back", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    return back if is_ours else otherwise


@login_required
@require_safe
def themes(request: Request) -> HttpResponse:
    viewer, deployments = request.viewer, access.deployments(request.viewer)
    slug = request.GET.get("deployment")
    deployment = get_object_or_404(deployments, slug=slug) if slug else deployments.first()
    context = {
        "deployment": deployment,
        "deployments": deployments[:200],
        "overview": deployment and selectors.overview(viewer, deployment),
        "own_themes": selectors.own_themes(viewer).filter(deployment=deployment),
        "may_triage": deployment and viewer.may(Right.TRIAGE, deployment.deployer_id),
        "max_counted": selectors.MAX_COUNTED,
    }
    return render(request, "incidents/labelling/themes.html", context)


@login_required
@require_POST
def ticked(request: Request) -> HttpResponse:
    """Lead from a list's tick boxes to the form."""
    back = _back(request, reverse("queue"))
    ids = {name: ids_in(request.POST.getlist(name)) for name in ("reports", "incidents")}
    if not any(ids.values()):
        messages.error(request, "Tick at least one first.")
        return redirect(back)
    return redirect(f"{reverse('set_themes')}?{urlencode({**ids, 'back': back}, doseq=True)}")


@login_required
def set_themes(request: Request) -> HttpResponse:
    viewer, given = request.viewer, request.GET
    reports = access.reports(viewer).select_related("assessment")
    reports_chosen = selectors.chosen(reports, ids_in(given.getlist("reports")))
    incidents = selectors.chosen(access.incidents(viewer), ids_in(given.getlist("incidents")))
    selection = forms.Selection(reports_chosen, [incident.current() for incident in incidents])
    places = [r.deployment for r in reports_chosen] + [i.deployment for i in incidents]
    if not places:
        raise Http404
    for deployment in places:
        viewer.require(Right.TRIAGE, deployment.deployer_id if deployment else None)
    first = reports_chosen[0] if reports_chosen else incidents[0]
    back = _back(request, first.get_absolute_url())
    return handle(request, {"set": forms.SetThemes}, "set", viewer, selection, back, str(selection))


@login_required
def add_theme(request: Request, slug: str) -> HttpResponse:
    deployment = get_object_or_404(access.deployments(request.viewer), slug=slug)
    request.viewer.require(Right.TRIAGE, deployment.deployer_id)
    actions, back = {"add": forms.AddTheme}, _themes_url(deployment)
    return handle(request, actions, "add", request.viewer, deployment, back, str(deployment))


@login_required
def act(request: Request, pk: int, action: str) -> HttpResponse:
    theme = get_object_or_404(selectors.own_themes(request.viewer), pk=pk)
    request.viewer.require(Right.TRIAGE, theme.deployment.deployer_id)
    back = _themes_url(theme.deployment)
    return handle(request, forms.THEME, action, request.viewer, theme, back, theme.title)
