"""Triaging incidents, correcting their grouping, and reading patterns and what is published."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts.selectors import triagers
from core.actors import Right
from core.errors import Refused
from core.models import User
from core.web.viewsets import Collection, operation
from incidents.api import inputs
from incidents.api import serializers as out
from incidents.filters import IncidentFilter, PublishedFilter
from incidents.models import Correction, Fix, Incident, Pattern
from incidents.selectors import access, patterns, queues
from incidents.selectors.timeline import timeline
from incidents.services import corrections, dialogue, fixes, publishing, triage, verdicts

Detail = out.IncidentDetailSerializer


def colleague(record: Incident | Fix, email: str | None, field: str) -> User | None:
    user = triagers(record.deployment.deployer).filter(email__iexact=email).first()
    if email and not user:
        raise Refused(f"{email} does not answer for {record.deployment.deployer}.", field=field)
    return user


class Incidents(Collection):
    """Incidents by priority. The id of a merged incident gives the one that it leads to."""

    serializer_class, detail_serializer = out.IncidentSerializer, Detail
    filterset_class = IncidentFilter
    queryset = Incident.objects.none()

    def get_queryset(self) -> QuerySet[Incident]:
        if self.action == "list":
            return queues.by_priority(access.live_incidents(self.viewer))
        return access.incidents(self.viewer)

    def get_object(self) -> Incident:
        incident = super().get_object().current()
        if self.request.method not in ("GET", "HEAD"):
            self.viewer.require(Right.TRIAGE, incident.deployment.deployer_id)
        return incident

    def call(self, service: Any, serializer: Any = None) -> Response:
        incident = self.get_object()
        service(
            actor=self.viewer, incident=incident, **self.given(serializer) if serializer else {}
        )
        return self.show(self.get_object())

    @extend_schema(request=inputs.TriageSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Set its title, severity, kind of harm or assignee."""
        incident, given = self.get_object(), self.given(inputs.TriageSerializer)
        if "assignee" in given:
            given["assignee"] = colleague(incident, given["assignee"], "assignee")
        return self.show(triage.triage(actor=self.viewer, incident=incident, **given))

    @operation(None, out.TimelineItemSerializer(many=True), "get")
    def timeline(self, request: Request, pk: str) -> Response:
        """Its events, oldest first."""
        items = timeline(self.viewer, self.get_object())
        return self.show(items, out.TimelineItemSerializer, many=True)

    @operation(inputs.DismissalSerializer, Detail)
    def dismiss(self, request: Request, pk: str) -> Response:
        """Dismiss it with a reason, which its reporters read."""
        return self.call(triage.dismiss, inputs.DismissalSerializer)

    @operation(None, Detail)
    def reopen(self, request: Request, pk: str) -> Response:
        """Take back a dismissal."""
        return self.call(triage.reopen)

    @operation(inputs.TextSerializer, Detail)
    def note(self, request: Request, pk: str) -> Response:
        """Add an internal note."""
        return self.call(triage.add_note, inputs.TextSerializer)

    @operation(inputs.TextSerializer, Detail)
    def reply(self, request: Request, pk: str) -> Response:
        """Write to all its reporters."""
        return self.call(dialogue.reply_to_all, inputs.TextSerializer)

    @operation(inputs.PublicationSerializer, Detail)
    def publish(self, request: Request, pk: str) -> Response:
        """Publish it under a title and summary that a person wrote."""
        return self.call(publishing.publish, inputs.PublicationSerializer)

    @operation(inputs.PublicAnswerSerializer, Detail)
    def answer(self, request: Request, pk: str) -> Response:
        """Give the deployer's public answer."""
        return self.call(publishing.answer_publicly, inputs.PublicAnswerSerializer)

    @operation(inputs.JudgementSerializer, Detail)
    def judge(self, request: Request, pk: str) -> Response:
        """Settle a possible recurrence, or correct that judgement."""
        return self.call(verdicts.judge_recurrence, inputs.JudgementSerializer)

    @operation(None, Detail)
    def accept_fix(self, request: Request, pk: str) -> Response:
        """Say that its landed fix also covers the open reports that were merged or moved in."""
        return self.call(fixes.accept_fix)

    @operation(inputs.OverrulingSerializer, Detail)
    def overrule(self, request: Request, pk: str) -> Response:
        """As the operator, leave an abusive answer or recurrence out of the verdict."""
        return self.call(verdicts.overrule, inputs.OverrulingSerializer)

    @operation(inputs.MergeSerializer, out.CorrectionSerializer)
    def merge(self, request: Request, pk: str) -> Response:
        """Merge other incidents into this one."""
        target, ids = self.get_object(), self.given(inputs.MergeSerializer)["incidents"]
        done = corrections.merge(actor=self.viewer, target=target, incident_ids=ids)
        return self.show(done, out.CorrectionSerializer)

    @operation(inputs.ReportIdsSerializer, out.CorrectionSerializer)
    def move(self, request: Request, pk: str) -> Response:
        """Move reports, with their copies, into this incident."""
        target, ids = self.get_object(), self.given(inputs.ReportIdsSerializer)["reports"]
        done = corrections.pull_in(actor=self.viewer, target=target, report_ids=ids)
        return self.show(done, out.CorrectionSerializer)

    @operation(inputs.ReportIdsSerializer, out.CorrectionSerializer)
    def split(self, request: Request, pk: str) -> Response:
        """Give reports, with their copies, a new incident: the correction's `target`."""
        incident, ids = self.get_object(), self.given(inputs.ReportIdsSerializer)["reports"]
        done = corrections.split(actor=self.viewer, deployment=incident.deployment, report_ids=ids)
        return self.show(done, out.CorrectionSerializer)

    @operation(None, out.CandidatesSerializer, "get")
    def candidates(self, request: Request, pk: str) -> Response:
        """The reports and incidents most like it."""
        from incidents.selectors import likeness

        found = likeness.candidates(self.viewer, self.get_object())
        return self.show(found, out.CandidatesSerializer)

    @operation(inputs.ReportIdsSerializer, Detail)
    def pass_over(self, request: Request, pk: str) -> Response:
        """Say that these candidates do not belong, so that later ones are better."""
        incident, ids = self.get_object(), self.given(inputs.ReportIdsSerializer)["reports"]
        corrections.pass_over(actor=self.viewer, incident=incident, report_ids=ids)
        return self.show(incident)


class Corrections(Collection):
    """Merges, splits and moves, newest first."""

    serializer_class = out.CorrectionSerializer
    queryset = Correction.objects.none()

    def get_queryset(self) -> QuerySet[Correction]:
        return access.corrections(self.viewer).order_by("-pk")

    @operation(None, out.CorrectionSerializer)
    def undo(self, request: Request, pk: str) -> Response:
        """Send back the reports that are still where it put them."""
        corrections.undo(actor=self.viewer, correction=self.get_object())
        return self.show(self.get_object())


class Patterns(Collection):
    """Incidents of different deployments about one problem, as far as the caller may see them."""

    serializer_class = out.PatternSerializer
    queryset = Pattern.objects.none()

    def get_queryset(self) -> QuerySet[Pattern]:
        return patterns.patterns(self.viewer)

    def get_object(self) -> patterns.PatternView:
        self.kwargs["pk"] = patterns.leads_to(int(self.kwargs["pk"]))
        return patterns.view(self.viewer, super().get_object())

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        page = super().paginate_queryset(queryset) or []
        return [patterns.view(self.viewer, pattern) for pattern in page]


class Published(Collection):
    """Published incidents. Anyone can read these."""

    serializer_class = out.PublishedSerializer
    filterset_class = PublishedFilter
    permission_classes = []
    queryset = access.published()

    def get_object(self) -> Incident:
        if incident := access.published_incident(int(self.kwargs["pk"])):
            return incident
        raise Http404
