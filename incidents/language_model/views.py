"""The operator's page of the language model, and the answers to its proposals."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.web.middleware import Request
from incidents.language_model import merges, selectors, services


@login_required
@require_safe
def status(request: Request) -> HttpResponse:
    if not request.viewer.is_operator:
        raise Http404
    context = {
        "status": selectors.status(request.viewer) if settings.LLM_URL else None,
        "max_counted": selectors.MAX_COUNTED,
    }
    return render(request, "incidents/language_model/status.html", context)


@login_required
@require_POST
def try_again(request: Request) -> HttpResponse:
    if not request.viewer.is_operator:
        raise Http404
    services.try_again(actor=request.viewer)
    messages.success(request, "The trial will run again. You will get a mail with its result.")
    return redirect("language_model")


@login_required
@require_POST
def answer(request: Request, pk: int, is_accepted: bool) -> HttpResponse:
    proposal = get_object_or_404(selectors.proposals(request.viewer), pk=pk)
    target = merges.answer_proposal(
        actor=request.viewer, proposal=proposal, is_accepted=is_accepted
    )
    done = "Merged." if is_accepted else "Kept apart. This will not be proposed again."
    messages.success(request, done)
    return redirect(target)
