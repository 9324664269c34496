"""The pages on which the registry is changed."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core.organisations import merging
from core.rights import Right
from core.web.actions import handle
from core.web.middleware import Request
from core.web.pages import paginate
from supplychain.lineage import forms as links
from supplychain.lineage import selectors
from supplychain.lineage.selectors import links as links_of_kind
from supplychain.lineage.services import require_side
from supplychain.registry import deployment_forms, model_forms, organisation_forms, release_forms
from supplychain.registry import selectors as registry_selectors


@login_required
def site(request: Request, action: str) -> HttpResponse:
    viewer = request.viewer
    viewer.require_operator()
    return handle(
        request, organisation_forms.SITE_ACTIONS, action, viewer, None, reverse("ai_models")
    )


@login_required
def organisation(request: Request, slug: str, action: str) -> HttpResponse:
    viewer, target = (
        request.viewer,
        get_object_or_404(registry_selectors.organisations(), slug=slug),
    )
    viewer.require(Right.RELEASE, target.pk)
    if action in organisation_forms.RULINGS:
        viewer.require_operator()
    known = organisation_forms.ACTIONS | organisation_forms.RULINGS
    return handle(request, known, action, viewer, target, target.get_absolute_url(), target.name)


@login_required
def deployment(request: Request, slug: str, action: str) -> HttpResponse:
    viewer, target = request.viewer, get_object_or_404(registry_selectors.deployments(), slug=slug)
    viewer.require(Right.RELEASE, target.deployer_id)
    back = target.get_absolute_url()
    return handle(request, deployment_forms.ACTIONS, action, viewer, target, back, target.name)


@login_required
def release(request: Request, pk: int, action: str) -> HttpResponse:
    viewer = request.viewer
    target = get_object_or_404(registry_selectors.releases(with_withdrawn=True), pk=pk)
    viewer.require(Right.RELEASE, target.deployment.deployer_id)
    back = target.get_absolute_url()
    return handle(request, release_forms.ACTIONS, action, viewer, target, back, target.title)


@login_required
def model(request: Request, pk: int, action: str) -> HttpResponse:
    viewer, target = request.viewer, get_object_or_404(selectors.ai_models(), pk=pk)
    viewer.require(Right.RELEASE, target.provider_id)
    back = target.get_absolute_url()
    return handle(
        request,
        links.MODEL_ACTIONS | model_forms.ACTIONS,
        action,
        viewer,
        target,
        back,
        target.name,
    )


@login_required
def link(request: Request, kind: str, pk: int, action: str) -> HttpResponse:
    viewer, target = request.viewer, get_object_or_404(links_of_kind(kind), pk=pk)
    require_side(viewer, target)
    if action not in links.STANCES:
        viewer.require(Right.RELEASE, target.sides[0].pk)
    known = links.STANCES | release_forms.OWN_ACTIONS[kind]
    return handle(request, known, action, viewer, target, target.get_absolute_url(), str(target))


@login_required
@require_safe
def doubts(request: Request) -> HttpResponse:
    if not request.viewer.is_operator:
        raise Http404
    page = paginate(request, merging.doubts(request.viewer), 20)
    shown = [item.pk for doubt in page for item in (doubt.first, doubt.second)]
    counted = registry_selectors.organisations_counted().in_bulk(shown)
    pairs = [(doubt.reason, counted[doubt.first.pk], counted[doubt.second.pk]) for doubt in page]
    return render(request, "supplychain/registry/doubts.html", {"page": page, "pairs": pairs})
