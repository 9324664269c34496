"""Downloading evidence."""

import json

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from audit.bundles import selectors
from audit.grants.selectors import grants
from audit.offline.formats import Json
from core.actors import Actor, reporter
from core.log import tree
from core.web.middleware import Request
from core.web.pages import download, is_set
from incidents.reporters import visit


def wants_words(request: HttpRequest) -> bool:
    return is_set(request.GET, "words")


def as_file(bundle: Json, name: str) -> HttpResponseBase:
    text = json.dumps(bundle, ensure_ascii=False, indent=1)
    return download([text], f"{name}.bundle.json", "application/json")


def proof_file(viewer: Actor) -> HttpResponseBase:
    name = f"report-{viewer.report_id}.tlog-proof"
    return download([selectors.proof_of_report(viewer)], name, "text/plain")


def _page(request: Request, subject: str, back: str, name: str) -> HttpResponse:
    context = {"subject": subject, "back": back, "name": name}
    return render(request, "audit/bundles/bundle.html", context | {"key": tree.verifier_key()})


@login_required
@require_safe
def of_incident(request: Request, pk: int, is_file: bool = False) -> HttpResponseBase:
    incident = get_object_or_404(selectors.incidents(request.viewer), pk=pk).current()
    name = f"incident-{incident.pk}"
    if is_file:
        words = wants_words(request)
        return as_file(selectors.of_incident(request.viewer, incident, words=words), name)
    subject = f"Incident {incident.pk} of {incident.deployment}"
    return _page(request, subject, incident.get_absolute_url(), name)


@login_required
@require_safe
def of_grant(request: Request, pk: int, is_file: bool = False) -> HttpResponseBase:
    grant, name = get_object_or_404(grants(request.viewer), pk=pk), f"grant-{pk}"
    selectors.check_exportable(request.viewer, grant)
    if is_file:
        return as_file(selectors.of_grant(request.viewer, grant, words=wants_words(request)), name)
    return _page(request, f"Grant {pk}", grant.get_absolute_url(), name)


@require_safe
def of_report(request: HttpRequest, pk: int) -> HttpResponseBase:
    if not any(report.pk == pk for report in visit.held(request)):
        raise Http404
    return proof_file(reporter(pk))
