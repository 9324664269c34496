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
from django.views.decorators.http import require_POST, require_safe

from core import rates
from core.actors import Actor, reporter
from core.errors import Refused
from core.web import actions
from core.web.pages import download
from incidents import attributes, receipts
from incidents.api.serializers import ReceiptSerializer
from incidents.forms.receipt import ACTIONS, ReceiptForm, RecoveryForm
from incidents.models import Report
from incidents.selectors import access, readings
from incidents.selectors.story import story
from incidents.services import contacts
from incidents.views import visit
from incidents.views.files import serve_attachment


def _holder(request: HttpRequest, pk: int) -> tuple[Actor, Report, str]:
    for report, receipt in visit.held(request).items():
        if report.pk == pk:
            return reporter(pk), report, receipt
    raise Http404


def enter(request: HttpRequest) -> HttpResponse:
    form = ReceiptForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with form.refusals():
            receipt = receipts.spell(form.cleaned_data["receipt"])
            if report := access.report_of(receipt):
                return visit.remember(request, redirect("story", report.pk), receipt)
            rates.spend("receipt", rates.client_of(request), settings.RECEIPT_RATE)
            raise Refused(_("No report has this receipt. Check each character."), field="receipt")
    context = {"form": form, "held": list(visit.held(request))}
    return render(request, "reporter/enter.html", context, status=form.status)


@require_POST
def leave(request: HttpRequest) -> HttpResponse:
    messages.success(request, _("This device no longer holds your receipt."))
    return visit.forget(redirect("home"))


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
        "is_confirmed": is_confirmed,
        "forms": {name: action(viewer, report) for name, action in ACTIONS.items()},
    }
    # Renewed, so that it cannot run out while a message is being written.
    return visit.remember(request, render(request, "reporter/story.html", context), receipt)


def act(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    try:
        viewer, report, _receipt = _holder(request, pk)
    except Http404:
        return redirect("receipt")
    return actions.handle(request, ACTIONS, action, viewer, report, reverse("story", args=[pk]))


@require_safe
def receipt_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    lines = [_holder(request, pk)[2], "\n", settings.SITE_URL + reverse("receipt"), "\n"]
    return download(lines, "receipt.txt", "text/plain")


@require_safe
def attachment(request: HttpRequest, pk: int, file: int) -> HttpResponseBase:
    viewer, report, _receipt = _holder(request, pk)
    return serve_attachment(readings.read(viewer, report), file)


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
            contacts.request_recovery(client=rates.client_of(request), **form.cleaned_data)
            messages.success(request, _("If that address was confirmed, a link is on its way."))
            return redirect("receipt")
    return render(request, "reporter/lost.html", {"form": form}, status=form.status)


# Mail filters open links, so a link from mail only ever leads to a button.
def confirm_address(request: HttpRequest, token: str) -> HttpResponse:
    if request.method != "POST":
        context = {"title": _("Get updates at this address"), "button": _("Confirm my address")}
        return render(request, "reporter/confirm.html", context)
    contacts.confirm_address(token=token)
    messages.success(request, _("Your address is confirmed."))
    return redirect("receipt")


def recover(request: HttpRequest, token: str) -> HttpResponse:
    if request.method != "POST":
        context = {"title": _("Replace your lost receipt"), "button": _("Get a new receipt")}
        return render(request, "reporter/confirm.html", context)
    try:
        receipt = contacts.recover_receipt(token=token)
    except Refused as error:
        messages.error(request, str(error))
        return redirect("lost_receipt")
    shown = {"report": access.report_of(receipt), "receipt": receipt, "is_replacement": True}
    return visit.remember(request, render(request, "reporter/sent.html", shown), receipt)
