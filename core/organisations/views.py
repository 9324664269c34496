"""An organisation's pages, and the ways into one."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core.actors import Actor
from core.organisations import forms, invitations, selectors
from core.rights import Right
from core.web import actions
from core.web.middleware import Request
from core.web.pages import paginate
from core.webhooks.delivery import KEPT

PARTS: dict[str, Callable[[Actor], QuerySet[Any]]] = {
    "member": selectors.members,
    "invitation": selectors.invitations,
    "key": selectors.api_keys,
    "webhook": selectors.webhooks,
}


@login_required
@require_safe
def index(request: Request) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "")[:200]
    page = paginate(request, selectors.directory(request.viewer, query), 50)
    if request.viewer.is_operator or page.paginator.count > 1:
        return render(request, "core/organisations/index.html", {"page": page, "query": query})
    return redirect("organisation", page[0].pk) if page else redirect("claim")


@login_required
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    viewer = request.viewer
    if heir := selectors.organisations(viewer).filter(absorbed=pk).first():
        return redirect("organisation", heir.pk, permanent=True)
    organisation = get_object_or_404(selectors.organisations(viewer), pk=pk)
    context = {
        "organisation": organisation,
        "deployments": paginate(request, organisation.deployments.all(), 10),
        "may_manage": viewer.may(Right.MANAGE, pk),
        **{f"{part}s": select(viewer).filter(organisation=pk) for part, select in PARTS.items()},
    }
    return render(request, "core/organisations/detail.html", context)


@login_required
def act(request: Request, pk: int, action: str) -> HttpResponse:
    viewer, back = request.viewer, reverse("organisation", args=[pk])
    target = get_object_or_404(selectors.organisations(viewer), pk=pk)
    viewer.require(Right.MANAGE, pk)
    return actions.handle(request, forms.ACTIONS, action, viewer, target, back, target.name)


@login_required
def act_on_part(request: Request, part: str, pk: int, action: str) -> HttpResponse:
    viewer = request.viewer
    target = get_object_or_404(PARTS[part](viewer), pk=pk)
    viewer.require(Right.MANAGE, target.organisation_id)
    back = reverse("organisation", args=[target.organisation_id])
    subject = f"{target.organisation} · {target}"
    return actions.handle(request, forms.PART_ACTIONS[part], action, viewer, target, back, subject)


@login_required
@require_safe
def webhook(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(selectors.webhooks(request.viewer), pk=pk)
    context = {
        "webhook": found,
        "may_manage": request.viewer.may(Right.MANAGE, found.organisation_id),
        "page": paginate(request, found.deliveries.order_by("-pk"), 50),
        "kept": KEPT,
    }
    return render(request, "core/organisations/webhook.html", context)


def _own_page(request: Request, action: type[actions.Action]) -> HttpResponse:
    viewer = request.viewer
    return actions.handle(request, {"": action}, "", viewer, viewer.user, request.path)


@login_required
def claim(request: Request) -> HttpResponse:
    return _own_page(request, forms.MakeClaim)


@login_required
def notifications(request: Request) -> HttpResponse:
    return _own_page(request, forms.ChooseMail)


@login_required
def rule(request: Request, pk: int, action: str) -> HttpResponse:
    viewer = request.viewer
    if not viewer.is_operator:
        raise Http404
    target = get_object_or_404(selectors.claims(viewer), pk=pk)
    back, subject = reverse("inbox"), f"{target.name} · {target.user.email}"
    return actions.handle(request, forms.RULINGS, action, viewer, target, back, subject)


def invitation(request: Request, token: str) -> HttpResponse:
    """Show an invitation. Only a POST accepts it, since mail scanners open links too."""
    found = selectors.invitation_of(token)
    if found and request.method == "POST":
        invitations.accept_invitation(actor=request.viewer, token=token)
        messages.success(request, f"You have joined {found.organisation}.")
        return redirect("organisation", found.organisation_id)
    status = 200 if found else 404
    return render(
        request, "core/organisations/invitation.html", {"invitation": found}, status=status
    )
