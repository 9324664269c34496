"""The three screens of reporting: tell, check, and the receipt."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from core import rates
from core.actors import PUBLIC
from core.errors import Unavailable
from core.web.pages import ids_in
from incidents.attachments import uploads
from incidents.intake import services
from incidents.intake.drafts import Draft, compose
from incidents.intake.forms import SECOND_SCREEN, ReportForm, place_key
from incidents.intake.preview import Preview
from incidents.models import Report
from incidents.reporters import visit
from incidents.reports import access, receipts
from supplychain.registry.selectors import deployments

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
    if (begun_at := form.begun_at()) and begun_at < visit.forgot_at(request):
        return _start_afresh(request)
    if step == "tell":
        typed = request.POST.dict()
        return _tell(request, ReportForm(initial={"place_for": typed.get("product"), **typed}))
    if form.is_valid():
        with form.refusals():  # the second screen needs the database, and the first does not
            return _check_or_send(request, form, is_sending=step == "send")
    return _tell(request, form)


def _start_afresh(request: HttpRequest) -> HttpResponse:
    message = _("Nothing was sent. That page was of a report that is erased, or forgotten here.")
    messages.info(request, message)
    return redirect("report_form")


def _check_or_send(request: HttpRequest, form: ReportForm, *, is_sending: bool) -> HttpResponse:
    preview, is_stale = None, False
    with form.refusals():
        draft = form.draft()
        if is_sending and (answer := _sent_before(request, form, draft)):
            return answer
        preview = Preview(form, draft, compose(draft, Report.Channel.FIRST_HAND))
        # A script that posts the form has seen no preview, and needs none.
        shown = request.POST.get("previewed")
        is_stale = is_sending and shown is not None and not preview.digests <= set(shown.split())
        if is_sending and not is_stale:
            return _send(request, form, draft)
    is_down = form.status == Unavailable.status
    if is_down or (preview is None and not set(form.errors) <= set(SECOND_SCREEN)):
        return _tell(request, form)
    context = {
        "form": form,
        "preview": preview,
        "is_stale": is_stale,
        "chose_masked": form.cleaned_data["masked_only"],
        "similar": form.offer_choices(is_masked=bool(preview and preview.must_be_masked)),
        **_notices(),
    }
    return render(request, "incidents/intake/check.html", context, status=form.status)


def _sent_before(request: HttpRequest, form: ReportForm, draft: Draft) -> HttpResponse | None:
    """The answer to a form that is sent again, by a reload or after going back."""
    key = form.sending_key()
    if not (key and (earlier := services.sent_with(key))):
        return None
    receipt = receipts.derive(key)
    is_forgotten = earlier.received_at.timestamp() < visit.forgot_at(request)
    if is_forgotten or earlier.receipt_hash != receipts.hashed(receipt):  # erased, or replaced
        return _start_afresh(request)
    is_changed = earlier.fingerprint != services.fingerprint_of(draft)
    is_changed |= len(form.cleaned_data["files"]) > earlier.attachments.count()
    return _receipt(request, earlier, receipt, is_changed=is_changed, has_email=bool(draft.email))


def _send(request: HttpRequest, form: ReportForm, draft: Draft) -> HttpResponse:
    # Never the signed-in user: staff who report their own employer stay anonymous.
    stored, receipt = services.submit_report(
        actor=PUBLIC,
        draft=draft,
        client=rates.client_of(request),
        key=form.sending_key(),
        files=uploads.clean(form.cleaned_data["files"]),
        is_suspect=bool(form.cleaned_data["extra_remark"]),
    )
    return _receipt(request, stored, receipt, has_email=bool(draft.email))


def _receipt(request: HttpRequest, report: Report, receipt: str, **more: bool) -> HttpResponse:
    files = report.attachments.count() if request.FILES else 0
    context = {"report": report, "receipt": receipt, "files": files, **more}
    return visit.remember(
        request, render(request, "incidents/reporters/sent.html", context), report, receipt
    )


def _notices() -> dict[str, Any]:
    return {"help_links": settings.HELP_LINKS, "has_language_model": bool(settings.LLM_URL)}


def _tell(request: HttpRequest, form: ReportForm) -> HttpResponse:
    products = [] if form.status == Unavailable.status else deployments()[:PRODUCTS_LISTED]
    context = {
        "form": form,
        "products": products,
        "has_forgotten": visit.forgot_at(request),
        **_notices(),
    }
    return render(request, "incidents/intake/tell.html", context, status=form.status)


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
        initial["place_for"] = deployment.name
    return initial
