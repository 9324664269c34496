"""Triaging incidents, and correcting their grouping."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from core.rights import Right
from core.web.viewsets import Collection, operation
from incidents.fixes import serializers as fixes_serializers
from incidents.fixes import services as fixes
from incidents.fixes import verdicts
from incidents.models import Correction, Incident
from incidents.publishing import serializers as publishing_serializers
from incidents.publishing import services as publishing
from incidents.reports import access
from incidents.reports.access import colleague
from incidents.triage import dialogue, queues, regrouping, serializers, services
from incidents.triage.editing_api import Notes, Remedies
from incidents.triage.filters import IncidentFilter
from incidents.triage.timeline import timeline

Detail = serializers.IncidentDetailSerializer


class Incidents(Collection):
    """Incidents by priority. The id of a merged incident gives the one that it leads to."""

    serializer_class, detail_serializer = serializers.IncidentSerializer, Detail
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

    @extend_schema(request=serializers.TriageSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Set its title, severity, kind of harm or assignee."""
        incident, given = self.get_object(), self.given(serializers.TriageSerializer)
        if "assignee" in given:
            given["assignee"] = colleague(incident, given["assignee"], "assignee")
        return self.show(services.triage(actor=self.viewer, incident=incident, **given))

    @operation(None, serializers.TimelineItemSerializer(many=True), "get")
    def timeline(self, request: Request, pk: str) -> Response:
        """Its events, oldest first."""
        items = timeline(self.viewer, self.get_object())
        return self.show(items, serializers.TimelineItemSerializer, many=True)

    @operation(serializers.DismissalSerializer, Detail)
    def dismiss(self, request: Request, pk: str) -> Response:
        """Dismiss it with a reason, which its reporters read."""
        return self.call(services.dismiss, serializers.DismissalSerializer)

    @operation(None, Detail)
    def reopen(self, request: Request, pk: str) -> Response:
        """Take back a dismissal."""
        return self.call(services.reopen)

    @operation(serializers.TextSerializer, Detail)
    def note(self, request: Request, pk: str) -> Response:
        """Add an internal note."""
        return self.call(services.add_note, serializers.TextSerializer)

    @operation(serializers.TextSerializer, Detail)
    def reply(self, request: Request, pk: str) -> Response:
        """Write to all its reporters."""
        return self.call(dialogue.reply_to_all, serializers.TextSerializer)

    @operation(publishing_serializers.PublicationSerializer, Detail)
    def publish(self, request: Request, pk: str) -> Response:
        """Publish it under a title and summary that a person wrote."""
        return self.call(publishing.publish, publishing_serializers.PublicationSerializer)

    @operation(publishing_serializers.PublicAnswerSerializer, Detail)
    def answer(self, request: Request, pk: str) -> Response:
        """Give the deployer's public answer."""
        return self.call(publishing.answer_publicly, publishing_serializers.PublicAnswerSerializer)

    @operation(fixes_serializers.JudgementSerializer, Detail)
    def judge(self, request: Request, pk: str) -> Response:
        """Settle a possible recurrence, or correct that judgement."""
        return self.call(verdicts.judge_recurrence, fixes_serializers.JudgementSerializer)

    @operation(None, Detail)
    def accept_fix(self, request: Request, pk: str) -> Response:
        """Say that its landed fix also covers the open reports that were merged or moved in."""
        return self.call(fixes.accept_fix)

    @operation(fixes_serializers.OverrulingSerializer, Detail)
    def overrule(self, request: Request, pk: str) -> Response:
        """As the operator, leave an abusive answer or recurrence out of the verdict."""
        return self.call(verdicts.overrule, fixes_serializers.OverrulingSerializer)

    @operation(serializers.MergeSerializer, serializers.CorrectionSerializer)
    def merge(self, request: Request, pk: str) -> Response:
        """Merge other incidents into this one."""
        target, ids = self.get_object(), self.given(serializers.MergeSerializer)["incidents"]
        done = regrouping.merge(actor=self.viewer, target=target, incident_ids=ids)
        return self.show(done, serializers.CorrectionSerializer)

    @operation(serializers.ReportIdsSerializer, serializers.CorrectionSerializer)
    def move(self, request: Request, pk: str) -> Response:
        """Move reports, with their copies, into this incident."""
        target, ids = self.get_object(), self.given(serializers.ReportIdsSerializer)["reports"]
        done = regrouping.pull_in(actor=self.viewer, target=target, report_ids=ids)
        return self.show(done, serializers.CorrectionSerializer)

    @operation(serializers.ReportIdsSerializer, serializers.CorrectionSerializer)
    def split(self, request: Request, pk: str) -> Response:
        """Give reports, with their copies, a new incident: the correction's `target`."""
        incident, ids = self.get_object(), self.given(serializers.ReportIdsSerializer)["reports"]
        done = regrouping.split(actor=self.viewer, deployment=incident.deployment, report_ids=ids)
        return self.show(done, serializers.CorrectionSerializer)

    @operation(None, serializers.CandidatesSerializer, "get")
    def candidates(self, request: Request, pk: str) -> Response:
        """The reports and incidents most like it."""
        from incidents.grouping import similarity

        found = similarity.candidates(self.viewer, self.get_object())
        return self.show(found, serializers.CandidatesSerializer)

    @operation(serializers.ReportIdsSerializer, Detail)
    def pass_over(self, request: Request, pk: str) -> Response:
        """Say that these candidates do not belong, so that later ones are better."""
        incident, ids = self.get_object(), self.given(serializers.ReportIdsSerializer)["reports"]
        regrouping.pass_over(actor=self.viewer, incident=incident, report_ids=ids)
        return self.show(incident)


class Corrections(Collection):
    """Merges, splits and moves, newest first."""

    serializer_class = serializers.CorrectionSerializer
    queryset = Correction.objects.none()

    def get_queryset(self) -> QuerySet[Correction]:
        return access.corrections(self.viewer).order_by("-pk")

    @operation(None, serializers.CorrectionSerializer)
    def undo(self, request: Request, pk: str) -> Response:
        """Send back the reports that are still where it put them."""
        regrouping.undo(actor=self.viewer, correction=self.get_object())
        return self.show(self.get_object())


router = SimpleRouter()
router.register("incidents", Incidents, "incidents")
router.register("corrections", Corrections, "corrections")
router.register("notes", Notes, "notes")
router.register("remedies", Remedies, "remedies")
urlpatterns = router.urls
