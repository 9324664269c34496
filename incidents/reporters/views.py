"""Returning to a report with its receipt."""

import json
import zipfile
from io import BytesIO

from django.conf import settings
from django.contrib import messages
from django.core.serializers.json import DjangoJSONEncoder
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST, require_safe

from core import rates
from core.actors import Actor, reporter
from core.errors import Refused
from core.web import actions, submissions
from core.web.pages import download
from incidents import attributes
from incidents.attachments.views import serve_attachment
from incidents.models import Report
from incidents.reporters import visit
from incidents.reporters.forms import ACTIONS, WRITTEN, ReceiptForm, RecoveryForm, Resume
from incidents.reporters.serializers import ReceiptSerializer
from incidents.reporters.story import story
from incidents.reports import access, contacts, handovers, receipts, visible


def _holder(request: HttpRequest, pk: int) -> tuple[Actor, Report, str]:
    for report, receipt in visit.held(request).items():
        if report.pk == pk:
            return reporter(pk), report, receipt
    raise Http404


def _open(request: HttpRequest, typed: str) -> tuple[Report, str]:
    receipt = receipts.spell(typed)
    if report := access.report_of(receipt):
        return report, receipt
    rates.spend("receipt", rates.client_of(request), settings.RECEIPT_RATE)
    raise Refused(_("No report has this receipt. Check each character."), field="receipt")


def enter(request: HttpRequest) -> HttpResponse:
    form = ReceiptForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with form.refusals():
            report, receipt = _open(request, form.cleaned_data["receipt"])
            return visit.remember(request, redirect("story", report.pk), report, receipt)
    context = {"form": form, "held": list(visit.held(request))}
    return render(request, "incidents/reporters/enter.html", context, status=form.status)


@require_POST
def leave(request: HttpRequest) -> HttpResponse:
    messages.success(request, _("This device no longer holds your receipt."))
    return visit.forget(request, redirect("home"))


@require_safe
def follow(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        viewer, report, receipt = _holder(request, pk)
    except Http404:  # a bookmark, opened in a later visit
        return redirect("receipt")
    address, is_confirmed = contacts.own(viewer)
    context = {
        "story": story(viewer),
        "receipt": receipt,
        "address": address,
        "former_stays": [stay.ended_at for stay in handovers.former_stays(report)],
        "is_confirmed": is_confirmed,
        "forms": {name: action(viewer, report) for name, action in ACTIONS.items()},
    }
    # Renewed, so that it cannot run out while a message is being written.
    return visit.remember(
        request, render(request, "incidents/reporters/story.html", context), report, receipt
    )


# Without the cookie there is no authority for a forger to borrow, and words must still be kept.
@csrf_exempt
def act(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    for report, receipt in visit.held(request).items():
        if report.pk == pk:
            response = csrf_protect(_act)(request, report, receipt, action)
            if getattr(request, "csrf_processing_done", False):  # else its other cookie has gone
                return response
    return _resume(request, pk, action)


def _act(request: HttpRequest, report: Report, receipt: str, action: str) -> HttpResponse:
    back = reverse("story", args=[report.pk])
    response = submissions.begin() or actions.handle(
        request, ACTIONS, action, reporter(report.pk), report, back
    )
    if action == "erase" and not access.report_of(receipt):
        return visit.close_history(request, response, [report.pk])
    return visit.remember(request, response, report, receipt)


def _resume(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    """Ask for the receipt again, on a page that keeps what was written."""
    if request.method != "POST" or visit.has_forgotten(request, pk):
        return redirect("receipt")
    written = WRITTEN.get(action)
    if not (
        written and any(map({**request.POST.dict(), **request.FILES}.get, written.base_fields))
    ):
        if answered := submissions.begin():  # the second click on "Erase"
            return answered
        messages.warning(request, _("Nothing was changed. Enter your receipt, then try again."))
        return redirect("receipt")
    form = Resume(written, request.POST, request.FILES)
    if form.is_valid():
        with form.refusals():
            report, receipt = _open(request, form.cleaned_data["receipt"])
            if report.pk != pk:
                raise Refused(_("This is the receipt of another report."), field="receipt")
            return _act(request, report, receipt, action)
    context = {
        "form": form,
        "title": written.title,
        "button": written.button,
        "page": request.POST.get(submissions.TOKEN, ""),
    }
    return render(request, "incidents/reporters/resume.html", context, status=403)


@require_safe
def receipt_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    lines = [_holder(request, pk)[2], "\n", settings.SITE_URL + reverse("receipt"), "\n"]
    return download(lines, "receipt.txt", "text/plain")


@require_safe
def attachment(request: HttpRequest, pk: int, file: int) -> HttpResponseBase:
    viewer, report, _receipt = _holder(request, pk)
    return serve_attachment(visible.read(viewer, report), file)


@require_safe
def export(request: HttpRequest, pk: int) -> HttpResponseBase:
    viewer, report, _receipt = _holder(request, pk)
    everything = {
        **ReceiptSerializer(story(viewer)).data,
        "email": contacts.own(viewer)[0],
        "attributes": attributes.own(viewer),
    }
    text = json.dumps(everything, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
    output = BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr("report.json", text)
        for file in report.attachments.all():
            archive.write(file.path, file.name)
    output.seek(0)
    return FileResponse(output, as_attachment=True, filename="report.zip")


def lost(request: HttpRequest) -> HttpResponse:
    form = RecoveryForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with form.refusals():
            submissions.claim()
            contacts.request_recovery(client=rates.client_of(request), **form.cleaned_data)
            messages.success(request, _("If that address was confirmed, a link is on its way."))
            return redirect("receipt")
    return render(request, "incidents/reporters/lost.html", {"form": form}, status=form.status)


# Mail filters open links, so a link from mail only ever leads to a button.
def confirm_address(request: HttpRequest, token: str) -> HttpResponse:
    if request.method != "POST":
        context = {"title": _("Get updates at this address"), "button": _("Confirm my address")}
        return render(request, "incidents/reporters/confirm.html", context)
    contacts.confirm_address(token=token)
    messages.success(request, _("Your address is confirmed."))
    return redirect("receipt")


def recover(request: HttpRequest, token: str) -> HttpResponse:
    if request.method != "POST":
        context = {"title": _("Replace your lost receipt"), "button": _("Get a new receipt")}
        return render(request, "incidents/reporters/confirm.html", context)
    try:
        receipt = contacts.recover_receipt(token=token)
    except Refused as error:
        messages.error(request, str(error))
        return redirect("lost_receipt")
    report, receipt = _open(request, receipt)
    shown = {"report": report, "receipt": receipt, "is_replacement": True}
    return visit.remember(
        request, render(request, "incidents/reporters/sent.html", shown), report, receipt
    )
