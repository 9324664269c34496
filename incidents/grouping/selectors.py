"""A pattern, as far as each viewer may see it."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from core.actors import Actor
from incidents.models import Incident, Pattern, Report
from incidents.reports import access
from supplychain.lineage.graph import Traces
from supplychain.models import AIModel


@dataclass(frozen=True)
class Member:
    incident: Incident
    title: str
    is_open_to_viewer: bool  # else only its public page is


@dataclass(frozen=True)
class Shared:
    ai_model: AIModel
    deployments: int


@dataclass(frozen=True)
class PatternView:
    pattern: Pattern
    members: list[Member]
    hidden: int  # incidents that the viewer may count, but not name
    deployments: int
    shared: list[Shared]

    @property
    def title(self) -> str:
        return self.members[0].title if self.members else f"Pattern {self.pattern.pk}"


def patterns(viewer: Actor) -> QuerySet[Pattern]:
    """The patterns with an incident that the viewer may see or, as a provider, count."""
    counted = access.counted_reports(viewer).values("incident__pattern")
    sized = Pattern.objects.annotate(size=Count("incidents__deployment", distinct=True))
    return sized.filter(Q(pk__in=counted)).order_by("-size", "pk")


def leads_to(pattern_id: int) -> int:
    pattern = Pattern.objects.filter(pk=pattern_id).first()
    return leads_to(pattern.merged_into_id) if pattern and pattern.merged_into_id else pattern_id


def view(viewer: Actor, pattern: Pattern, traces: Traces | None = None) -> PatternView:
    traces = Traces() if traces is None else traces
    reports = Report.objects.filter(incident__pattern=pattern)
    visible = set(
        access.live_incidents(viewer).filter(pattern=pattern).values_list("pk", flat=True)
    )
    if not visible:  # a provider counts only what runs on its own models
        reports = access.counted_reports(viewer).filter(incident__pattern=pattern)
    everyone = Incident.objects.filter(pk__in=reports.values("incident")).order_by("-report_count")
    incidents = list(everyone.select_related("deployment__deployer", "publication"))
    members = [
        Member(incident, access.title(viewer, incident), incident.pk in visible)
        for incident in sorted(incidents, key=lambda incident: incident.pk not in visible)
        if incident.pk in visible or incident.publication
    ]
    users, known = defaultdict(set), set()
    for deployment_id, key, incident_id in reports.values_list(
        "deployment", "model_set", "incident"
    ).distinct():
        trace = traces[key]
        for model in {*trace.ai_models, *trace.upstream}:
            users[model].add(deployment_id)
            if incident_id in visible or model.provider_id in viewer.organisations():
                known.add(model)
    # A model that only others run would point at them, so it is left out.
    shared = [Shared(model, len(ids)) for model, ids in users.items() if model in known]
    return PatternView(
        pattern,
        members,
        len(incidents) - len(members),
        len({incident.deployment_id for incident in incidents}),
        sorted(
            (s for s in shared if s.deployments > 1),
            key=lambda s: (-s.deployments, s.ai_model.name),
        ),
    )
