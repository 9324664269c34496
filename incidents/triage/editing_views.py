"""The pages that correct or withdraw a fix, a note, a remedy or a ruling."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from core.errors import Forbidden
from core.rights import Right
from core.web.actions import handle
from core.web.middleware import Request
from incidents.reports import access
from incidents.triage import editing, editing_forms, queues, selectors


@login_required
def fix(request: Request, pk: int, action: str) -> HttpResponse:
    found = get_object_or_404(access.fixes(request.viewer), pk=pk)
    request.viewer.require(Right.TRIAGE, found.deployment.deployer_id)
    back = found.coverage.earliest("pk").incident.get_absolute_url()
    return handle(request, editing_forms.FIX, action, request.viewer, found, back, f"Fix {pk}")


@login_required
def note(request: Request, pk: int, action: str) -> HttpResponse:
    found = get_object_or_404(selectors.notes(request.viewer), pk=pk)
    request.viewer.require(Right.TRIAGE, found.incident.deployment.deployer_id)
    if not editing.may_amend(request.viewer, found):
        raise Forbidden("Only its author can change a note.")
    back, subject = f"{found.incident.get_absolute_url()}#timeline", f"#{found.incident_id}"
    return handle(request, editing_forms.NOTE, action, request.viewer, found, back, subject)


@login_required
def remedy(request: Request, pk: int, action: str) -> HttpResponse:
    found = get_object_or_404(selectors.remedies(request.viewer), pk=pk)
    report = found.report
    request.viewer.require(
        Right.TRIAGE, report.deployment.deployer_id if report.deployment else None
    )
    back, subject = report.get_absolute_url(), f"Report {report.pk}"
    return handle(request, editing_forms.REMEDY, action, request.viewer, found, back, subject)


@login_required
def contest(request: Request, pk: int, action: str) -> HttpResponse:
    found = get_object_or_404(queues.contests(request.viewer), pk=pk)
    back, subject = found.report.get_absolute_url(), f"Report {found.report_id}"
    return handle(request, editing_forms.CONTEST, action, request.viewer, found, back, subject)
