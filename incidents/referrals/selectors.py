"""Who sees which referrals, and what a provider gets with one."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from core import clock
from core.actors import Actor
from core.models import Membership
from core.rights import Right
from incidents.models import Incident, Pattern, Report
from incidents.models.referrals import Referral
from incidents.reports import access, visible
from supplychain.lineage import graph
from supplychain.lineage import selectors as registry
from supplychain.lineage.graph import trace_of_reports, traced_to
from supplychain.models import AIModel

# A report that traces to no model, and says nothing against any of its product's.
MAY_BE_ANY = Q(model_set=None, conflict="")
WAITING = Q(answer="", withdrawn_at=None)


def _all() -> QuerySet[Referral]:
    related = ("ai_model__provider", "incident__deployment__deployer", "incident__publication")
    return Referral.objects.select_related(*related, "upstream_fix").order_by("due_on", "pk")


def standing() -> QuerySet[Referral]:
    return _all().filter(withdrawn_at=None)


def overdue() -> QuerySet[Referral]:
    return standing().filter(answer="", due_on__lt=clock.today())


def _is_told() -> Q:
    joined = Membership.objects.values("organisation")
    return Q(ai_model__provider__in=joined) | Q(exported_at__isnull=False)


def ignored() -> QuerySet[Referral]:
    """Overdue referrals whose provider can know of them: it has joined, or was sent them."""
    return overdue().filter(_is_told())


def unsent() -> QuerySet[Referral]:
    """Referrals that the operator has still to send to a provider that has not joined."""
    return standing().filter(answer="").exclude(_is_told())


def referrals(viewer: Actor) -> QuerySet[Referral]:
    """The referrals of the viewer's deployments, and standing ones made to it as provider."""
    provided = Q(ai_model__provider__in=viewer.organisations(), withdrawn_at=None)
    return _all().filter(provided | Q(incident__deployment__in=access.deployments(viewer)))


def received(viewer: Actor) -> QuerySet[Referral]:
    return standing().filter(ai_model__provider__in=viewer.organisations())


def of_incident(viewer: Actor, incident: Incident) -> QuerySet[Referral]:
    return referrals(viewer).filter(incident__in=incident.family())


def of_own_report(report: Report) -> QuerySet[Referral]:
    """The referrals behind a report, for the holder of its receipt.

    The reporter is shown the outcome, but not what the parties wrote.
    """
    return standing().filter(incident__in=report.incident.family() if report.incident else [])


def _with_absorbed(found: QuerySet[Incident] | QuerySet[Pattern]) -> list[int]:
    ids = step = list(found.values_list("pk", flat=True))
    while step := list(
        found.model.objects.filter(merged_into__in=step).values_list("pk", flat=True)
    ):
        ids = ids + step
    return ids


def of_pattern(viewer: Actor, pattern_id: int) -> QuerySet[Referral]:
    """The referrals of a pattern's incidents.

    This includes any that was referred with it, or with a pattern merged into it.
    """
    members = _with_absorbed(Incident.objects.filter(pattern=pattern_id))
    former = _with_absorbed(Pattern.objects.filter(pk=pattern_id))
    return referrals(viewer).filter(Q(incident__in=members) | Q(pattern__in=former))


def siblings(viewer: Actor, referral: Referral) -> QuerySet[Referral]:
    """The other referrals of the same problem that wait for the same provider."""
    pattern_id = referral.incident.current().pattern_id or referral.pattern_id
    found = of_pattern(viewer, pattern_id) if pattern_id else Referral.objects.none()
    waiting = found.filter(WAITING, ai_model__provider=referral.ai_model.provider_id)
    return waiting.exclude(pk=referral.pk)


def models_behind(incident: Incident) -> list[AIModel]:
    """The models that an incident may have run on, and their ancestors."""
    used = {model.pk for model in trace_of_reports(incident.reports.all()).ai_models}
    if incident.reports.filter(MAY_BE_ANY).exists():
        ever = AIModel.objects.filter(releases__deployment=incident.deployment_id)
        used |= set(ever.values_list("pk", flat=True))
    used |= {link.parent_id for link in graph.ancestry(used)}
    return list(registry.ai_models().filter(pk__in=used))


def referable(viewer: Actor, pattern: Pattern) -> dict[AIModel, list[Incident]]:
    """For each model, the viewer's own incidents in the pattern that are not yet referred to it."""
    found: dict[AIModel, list[Incident]] = {}
    members = access.inside_incidents(viewer).filter(pattern=pattern)
    for incident in members.order_by("deployment_id", "pk"):  # one order of locks for everyone
        if viewer.may(Right.TRIAGE, incident.deployment.deployer_id):
            earlier = standing().filter(incident__in=incident.family())
            for model in set(models_behind(incident)) - {item.ai_model for item in earlier}:
                found.setdefault(model, []).append(incident)
    return found


def reports_on(incident: Incident, model: AIModel) -> QuerySet[Report]:
    """The incident's reports, less those that are known to be about other models only."""
    return incident.reports.filter(traced_to([model.pk]) | MAY_BE_ANY)


def shareable(incident: Incident, model: AIModel) -> QuerySet[Report]:
    return reports_on(incident, model).filter(share_with_providers=True, erased_at=None)


def as_shared(reports: Iterable[Report]) -> list[visible.VisibleReport]:
    return [visible.VisibleReport(report, is_inside=False, is_masked=True) for report in reports]


@dataclass(frozen=True)
class Case:
    """A referral as one viewer gets it. Pages and the API take its words from here."""

    viewer: Actor
    referral: Referral
    incident: Incident  # the one that it leads to now

    @property
    def is_inside(self) -> bool:
        return access.is_insider(self.viewer, self.incident.deployment)

    @property
    def title(self) -> str:
        return access.title(self.viewer, self.incident)

    @property
    def note(self) -> str:
        """The referral's note, if the viewer may read it.

        The operator's note may speak of other deployers, so it is for the provider alone.
        """
        is_provider = self.viewer.may(Right.READ, self.referral.ai_model.provider_id)
        return self.referral.note if is_provider or not self.referral.by_operator else ""

    @property
    def reports(self) -> QuerySet[Report]:
        return reports_on(self.incident, self.referral.ai_model)

    @property
    def shared(self) -> QuerySet[Report]:
        """What the provider may read at this moment. Read them through `as_shared`."""
        if self.referral.withdrawn_at:
            return Report.objects.none()
        found = shareable(self.incident, self.referral.ai_model)
        return found.select_related("release").order_by("-gravity", "-pk")


def _heirs(incidents: Collection[Incident]) -> dict[int, Incident]:
    """Map each incident's id to the incident that remains of it after merges."""
    if not (onward := {item.merged_into_id for item in incidents if item.merged_into_id}):
        return {item.pk: item for item in incidents}
    related = Incident.objects.select_related("deployment__deployer", "publication")
    heirs = _heirs(list(related.filter(pk__in=onward)))
    return {i.pk: heirs[i.merged_into_id] if i.merged_into_id else i for i in incidents}


def cases(viewer: Actor, found: Iterable[Referral]) -> list[Case]:
    """Wrap referrals, which must have come from `referrals`, as the viewer may see them."""
    listed = list(found)
    heirs = _heirs([referral.incident for referral in listed])
    return [Case(viewer, referral, heirs[referral.incident_id]) for referral in listed]


def case(viewer: Actor, referral: Referral) -> Case:
    return cases(viewer, [referral])[0]


def states() -> dict[str, Q]:
    """Map each value of `Referral.state` to the filter that selects it."""
    is_late = Q(due_on__lt=clock.today())
    return {
        "open": WAITING & ~is_late,
        "overdue": WAITING & is_late,
        **{answer: Q(answer=answer) for answer in Referral.Answer.values},
        "withdrawn": Q(withdrawn_at__isnull=False),
    }
