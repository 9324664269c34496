"""The public pages of standards of harm, and of proposals to change them."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core import rates
from core.actors import Actor
from core.errors import Forbidden
from core.rights import Right
from core.web.actions import handle
from core.web.middleware import Request
from core.web.pages import ids_in, paginate
from supplychain.duties.views import deployment_at
from supplychain.models.standards import Proposal
from supplychain.standards import forms, proposals, selectors


@require_safe
def standard(request: Request, slug: str, version: int | None = None) -> HttpResponse:
    deployment = deployment_at(slug)
    versions, latest = deployment.standards.all(), selectors.in_force(deployment)
    shown = latest if version is None else get_object_or_404(versions, version=version)
    context: dict[str, Any] = {
        "deployment": deployment,
        "standard": shown,
        "is_in_force": shown == latest,
        "may_edit": request.viewer.may(Right.TRIAGE, deployment.deployer_id),
        **selectors.unpublished(deployment),
    }
    if shown:
        earlier = versions.filter(version=shown.version - 1).first()
        context |= {
            "earlier": earlier,
            "later": versions.filter(version=shown.version + 1).first(),
            "added": [text for text in shown.parts if earlier and text not in earlier.parts],
            "dropped": [t for t in earlier.parts if t and t not in shown.parts] if earlier else [],
        }
    public = selectors.proposals(request.viewer).exclude(published_at=None)
    context["page"] = paginate(request, public.filter(deployment=deployment), 10)
    return render(request, "supplychain/standards/standard.html", context)


@login_required
def state(request: Request, slug: str) -> HttpResponse:
    viewer, deployment = request.viewer, deployment_at(slug)
    viewer.require(Right.TRIAGE, deployment.deployer_id)
    back = reverse("standard", args=[slug])
    return handle(request, {"": forms.State}, "", viewer, deployment, back, deployment.name)


def propose(request: Request, slug: str) -> HttpResponse:
    deployment = deployment_at(slug)
    # The form names the version that it showed, so that a clause's number cannot shift under it.
    read = deployment.standards.filter(version__in=ids_in(request.GET.getlist("version"))).last()
    read = read or selectors.in_force(deployment)
    if request.method == "POST":
        form = forms.Propose(read, request.POST)
        if form.is_valid():
            with form.refusals():
                made, code = proposals.propose(
                    deployment=deployment,
                    version=read.version if read else None,
                    client=rates.client_of(request),
                    **form.cleaned_data,
                )
                return render(
                    request, "supplychain/standards/sent.html", {"proposal": made, "code": code}
                )
    else:
        form = forms.Propose(read, initial={"clause": request.GET.get("clause", "new")})
    context = {
        "deployment": deployment,
        "form": form,
        "url": f"{request.path}?version={read.version}" if read else "",
        "back": reverse("standard", args=[slug]),
    }
    return render(request, "supplychain/standards/propose.html", context, status=form.status)


def _speaks_for_deployer(viewer: Actor, proposal: Proposal) -> bool:
    return proposal.deployment.deployer_id in viewer.organisations(Right.TRIAGE)


@require_safe
def proposal(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(selectors.proposals(request.viewer), pk=pk)
    context = {"proposal": found, "may_answer": _speaks_for_deployer(request.viewer, found)}
    return render(request, "supplychain/standards/proposal.html", context)


def proposal_action(request: Request, pk: int, name: str) -> HttpResponse:
    viewer = request.viewer
    found = get_object_or_404(selectors.proposals(viewer), pk=pk)
    if name not in forms.ACTIONS:
        raise Http404
    if name != "withdraw":
        if not viewer.user:
            return redirect_to_login(request.get_full_path())
        if not (_speaks_for_deployer(viewer, found) if name == "answer" else viewer.is_operator):
            raise Forbidden("Only the deployer can answer, and only the operator do the rest.")
    back = found.get_absolute_url()
    return handle(request, forms.ACTIONS, name, viewer, found, back, found.deployment.name)
