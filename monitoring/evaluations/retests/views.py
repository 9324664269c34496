"""An incident's retests, and the export of its cases."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core.actors import Actor
from core.errors import Forbidden
from core.web import actions
from core.web.forms import Text
from core.web.middleware import Request
from core.web.pages import download, paginate
from incidents.models import Incident
from incidents.reports import access
from monitoring.evaluations.retests import cases, services
from monitoring.evaluations.services import MAX_SUMMARY
from supplychain.models import Release
from supplychain.versions import highest


class RecordRetest(actions.Action):
    title = button = "Upload the results"
    explanation = "A retest cannot be changed or deleted, and counts even if it is incomplete."
    done = "The retest is recorded."

    before = forms.ModelChoiceField(Release.objects.none(), label="The release before the fix")
    after = forms.ModelChoiceField(Release.objects.none(), label="The release with the fix")
    file = forms.FileField(
        label="Results",
        help_text="The exported file with “before” and “after” set to pass or fail, or a table "
        "with the columns case, before and after.",
    )
    summary = Text(
        label="How the cases were run (optional)", required=False, max_length=MAX_SUMMARY
    )

    def prepare(self) -> None:
        releases = self.target.deployment.releases.all()
        fields: Any = self.fields
        fields["before"].queryset = fields["after"].queryset = releases
        fixed = services.first_with(self.target.fix, list(releases))
        if fixed and fixed < len(releases):
            before = highest(item for item in releases if item.precedes(releases[fixed]))
            self.initial = {"before": before, "after": releases[fixed], **self.initial}

    def perform(self) -> None:
        services.record_retest(actor=self.actor, incident=self.target, **self.cleaned_data)


def incident_for(viewer: Actor, pk: int) -> Incident:
    return get_object_or_404(access.incidents(viewer), pk=pk).current()


def export_for(viewer: Actor, pk: int) -> HttpResponseBase:
    incident = incident_for(viewer, pk)
    name = f"incident-{incident.pk}-cases.jsonl"
    return download(cases.lines(viewer, incident), name, "application/jsonl")


@login_required
@require_safe
def index(request: Request, pk: int) -> HttpResponse:
    viewer, incident = request.viewer, incident_for(request.viewer, pk)
    if incident.pk != pk:
        return redirect("retests", incident.pk)
    context = {
        "incident": incident,
        "title": access.title(viewer, incident),
        "cases": cases.cases(viewer, incident).count(),
        "is_inside": access.is_insider(viewer, incident.deployment),
        "may_retest": services.may_retest(viewer, incident.deployment),
        "page": paginate(request, cases.retests_of(viewer, incident), 20),
    }
    return render(request, "monitoring/evaluations/retests.html", context)


@login_required
@require_safe
def export(request: Request, pk: int) -> HttpResponseBase:
    return export_for(request.viewer, pk)


@login_required
def upload(request: Request, pk: int) -> HttpResponse:
    viewer, incident = request.viewer, incident_for(request.viewer, pk)
    if not access.is_insider(viewer, incident.deployment):
        raise Http404
    if not services.may_retest(viewer, incident.deployment):
        raise Forbidden("This needs the “triage” right, or an audit grant.")
    back, subject = reverse("retests", args=[incident.pk]), f"Retest of incident {incident.pk}"
    return actions.handle(request, {"": RecordRetest}, "", viewer, incident, back, subject)
