"""The three screens of reporting: tell, check, and the receipt."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from core import rates
from core.actors import PUBLIC
from core.errors import Unavailable
from core.web.pages import ids_in
from incidents import uploads
from incidents.drafts import compose
from incidents.forms.report import SECOND_SCREEN, ReportForm, place_key
from incidents.models import Report
from incidents.selectors import access
from incidents.services import intake
from incidents.views import visit
from supplychain.selectors import deployments

PRODUCTS_LISTED = 50  # the form's script searches the rest


# The form carries no authority for a forger to borrow, and it must work with cookies off.
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def report(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _tell(request, ReportForm(initial=_prefilled(request)))
    language = request.GET.get("language", "")
    if language not in dict(settings.LANGUAGES):
        return _advance(request)
    translation.activate(language)  # here, not on the usual route, so that nothing typed is lost
    response = _advance(request)
    response.set_cookie(settings.LANGUAGE_COOKIE_NAME, language, samesite="Lax")
    return response


def _advance(request: HttpRequest) -> HttpResponse:
    form, step = ReportForm(request.POST, request.FILES), request.POST.get("step")
    if step == "tell":
        return _tell(request, ReportForm(initial=request.POST.dict()))
    if form.is_valid():
        with form.refusals():  # the second screen needs the database, and the first does not
            return _check_or_send(request, form, is_sending=step == "send")
    return _tell(request, form)


def _check_or_send(request: HttpRequest, form: ReportForm, *, is_sending: bool) -> HttpResponse:
    preview = None
    with form.refusals():
        draft = form.draft()
        preview = compose(draft, Report.Channel.FIRST_HAND)
        if is_sending:
            key = form.cleaned_data["key"]
            files = uploads.clean(form.cleaned_data["files"])
            # Never the signed-in user: staff who report their own employer stay anonymous.
            stored, receipt = intake.submit_report(
                actor=PUBLIC,
                draft=draft,
                client=rates.client_of(request),
                key=f"{key} {intake.fingerprint_of(draft)} {len(files)}"
                if len(key) >= 32
                else None,
                files=files,
                is_suspect=bool(form.cleaned_data["extra_remark"]),
            )
            context = {
                "report": stored,
                "receipt": receipt,
                "has_email": bool(draft.email),
                "files": len(files),
            }
            return visit.remember(request, render(request, "reporter/sent.html", context), receipt)
    is_down = form.status == Unavailable.status
    if is_down or (preview is None and not set(form.errors) <= set(SECOND_SCREEN)):
        return _tell(request, form)
    similar = form.offer_choices(is_masked=bool(preview and preview.masked_only))
    context = {"form": form, "preview": preview, "similar": similar, **_notices()}
    return render(request, "reporter/check.html", context, status=form.status)


def _notices() -> dict[str, Any]:
    return {"help_links": settings.HELP_LINKS, "has_language_model": bool(settings.LLM_URL)}


def _tell(request: HttpRequest, form: ReportForm) -> HttpResponse:
    products = [] if form.status == Unavailable.status else deployments()[:PRODUCTS_LISTED]
    context = {"form": form, "products": products, **_notices()}
    return render(request, "reporter/tell.html", context, status=form.status)


def _prefilled(request: HttpRequest) -> dict[str, Any]:
    """From a deployer's "Report a problem" link, or "This happened to me too"."""
    initial: dict[str, Any] = {"version": request.GET.get("version", "")[:100]}
    slug = request.GET.get("deployment", "").replace("\0", "")
    deployment = deployments().filter(slug=slug).first()
    for pk in ids_in([request.GET.get("incident", "")]):
        if incident := access.published_incident(pk):
            deployment = incident.deployment
            initial |= {"me_too": incident.pk, "known": incident.outside_title}
    if deployment:
        initial |= {"product": deployment.name, "place": place_key(deployment)}
    return initial
