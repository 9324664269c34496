"""Who sees which reports and incidents. Every other selector starts from these."""

from django.db.models import Q, QuerySet

from core.accounts.selectors import triagers
from core.actors import Actor
from core.errors import Refused
from core.models import User
from core.rights import Right
from incidents.models import Correction, Fix, Incident, Report
from incidents.reports import receipts
from supplychain.lineage import graph
from supplychain.lineage import selectors as registry
from supplychain.lineage.graph import trace_of_reports, traced_to, traced_to_providers
from supplychain.models import Deployment
from supplychain.registry import selectors as registry_selectors


def deployments(viewer: Actor) -> QuerySet[Deployment]:
    """The deployments whose reports the viewer reads as deployer, auditor or operator."""
    everything = registry_selectors.deployments()
    if viewer.is_operator:
        return everything
    return everything.filter(Q(deployer__in=viewer.organisations()) | Q(pk__in=viewer.granted))


def _within(viewer: Actor) -> Q:
    """By id, not by subquery, so that the database can tell a large deployer from a small one."""
    if viewer.is_operator:
        return Q(deployment__isnull=False)
    return Q(deployment__in=list(deployments(viewer).order_by().values_list("pk", flat=True)))


def is_insider(viewer: Actor, deployment: Deployment | None) -> bool:
    if deployment is None:
        return viewer.is_operator
    return viewer.may(Right.READ, deployment.deployer_id) or deployment.pk in viewer.granted


def title(viewer: Actor, incident: Incident) -> str:
    is_inside = is_insider(viewer, incident.deployment)
    return incident.team_title if is_inside else incident.outside_title


def _admitted() -> QuerySet[Report]:
    return Report.objects.exclude(status=Report.Status.QUARANTINED)


def inside_reports(viewer: Actor) -> QuerySet[Report]:
    return _admitted().filter(_within(viewer))


def reports(viewer: Actor) -> QuerySet[Report]:
    """The reports whose words the viewer may read. `visible` says in which form."""
    if viewer.is_operator:
        return Report.objects.all()
    visible = _within(viewer)
    if viewer.is_researcher:
        visible |= Q(share_with_researchers=True)
    return _admitted().filter(visible)


def counted_reports(viewer: Actor) -> QuerySet[Report]:
    """Reports that the viewer may count: also, for a provider, those on its models."""
    routed = _admitted().filter(deployment__isnull=False)
    if viewer.is_operator or viewer.is_researcher:
        return routed
    return routed.filter(_within(viewer) | traced_to_providers(viewer.organisations()))


def incidents(viewer: Actor) -> QuerySet[Incident]:
    """The incidents that the viewer may see, with merged ones, so that their links redirect."""
    everything = Incident.objects.select_related("deployment__deployer", "publication")
    return everything if viewer.is_researcher else everything.filter(_within(viewer))


def live_incidents(viewer: Actor) -> QuerySet[Incident]:
    return incidents(viewer).filter(merged_into=None, report_count__gt=0)


def inside_incidents(viewer: Actor) -> QuerySet[Incident]:
    return live_incidents(viewer).filter(_within(viewer))


def published() -> QuerySet[Incident]:
    live = Incident.objects.filter(merged_into=None, publication__isnull=False)
    found = live.select_related("deployment__deployer", "publication", "fix")
    return found.order_by("-publication__published_at")


def published_incident(incident_id: int) -> Incident | None:
    """The published incident that an id leads to, through any merges."""
    incident = Incident.objects.filter(pk=incident_id).first()
    return published().filter(pk=incident.current().pk).first() if incident else None


def fixes(viewer: Actor) -> QuerySet[Fix]:
    found = Fix.objects.filter(deployment__in=deployments(viewer))
    return found.select_related("deployment", "release", "owner")


def corrections(viewer: Actor) -> QuerySet[Correction]:
    return Correction.objects.filter(deployment__in=deployments(viewer))


def report_of(receipt: str) -> Report | None:
    """Find the report that a receipt belongs to. Holding the receipt is all the right needed."""
    return Report.objects.filter(receipt_hash=receipts.hashed(receipt)).first()


def published_on(model_name: str) -> QuerySet[Incident]:
    """Published incidents with a report on this model, or on one derived from it."""
    model = registry.model_named(model_name)
    reports = Report.objects.filter(traced_to([model.pk] if model else []))
    return published().filter(pk__in=reports.values("incident"))


def published_trace(incident: Incident) -> graph.Trace:
    return trace_of_reports(incident.reports.all())


def check_assignee(deployment: Deployment, user: User | None, field: str) -> None:
    if user and not triagers(deployment.deployer).filter(pk=user.pk).exists():
        raise Refused(f"Choose someone who answers for {deployment.deployer}.", field=field)


def colleague(record: Incident | Fix, email: str | None, field: str) -> User | None:
    user = triagers(record.deployment.deployer).filter(email__iexact=email).first()
    if email and not user:
        raise Refused(f"{email} does not answer for {record.deployment.deployer}.", field=field)
    return user
