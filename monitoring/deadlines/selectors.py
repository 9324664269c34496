"""Who sees which marks and clocks."""

from django.db.models import F, Q, QuerySet

from core import clock
from core.actors import SYSTEM, Actor
from core.models import Organisation
from core.rights import Right
from incidents.models import Incident
from incidents.models.referrals import Referral
from incidents.referrals import selectors as referrals
from incidents.reports import access
from monitoring.deadlines import facts
from monitoring.models.deadlines import Clock, SeriousMark
from supplychain.lineage import graph
from supplychain.lineage import selectors as registry
from supplychain.lineage.graph import trace_of_reports
from supplychain.models import AIModel


def marks(viewer: Actor) -> QuerySet[SeriousMark]:
    """The viewer's own marks, and all those on incidents that it reads from the inside."""
    found = SeriousMark.objects.select_related("organisation", "incident__deployment__deployer")
    inside = Q(incident__deployment__in=access.deployments(viewer))
    return found.filter(inside | Q(organisation__in=viewer.organisations())).order_by("pk")


def marks_on(viewer: Actor, incident: Incident) -> QuerySet[SeriousMark]:
    return marks(viewer).filter(incident__in=incident.family())


def clocks(viewer: Actor = SYSTEM) -> QuerySet[Clock]:
    found = Clock.objects.filter(mark__in=marks(viewer))
    return found.select_related("mark__organisation", "mark__incident__deployment")


def binding(viewer: Actor = SYSTEM) -> QuerySet[Clock]:
    """The viewer's clocks under a rule that was in force."""
    return clocks(viewer).filter(applies_from=None)


def owed(viewer: Actor = SYSTEM) -> QuerySet[Clock]:
    return binding(viewer).filter(filed_at=None, stopped_at=None)


def missed(viewer: Actor = SYSTEM) -> QuerySet[Clock]:
    """Clocks that are overdue, were filed late, or were stopped only after the deadline."""
    overdue = Q(filed_at=None, stopped_at=None, due_at__lt=clock.now())
    late = Q(filed_at__gt=F("due_at")) | Q(stopped_at__gt=F("due_at"))
    return binding(viewer).filter(overdue | late)


LISTS = {"owed": owed, "missed": missed, "all": clocks}


def recorded_late(viewer: Actor = SYSTEM) -> QuerySet[Clock]:
    """Clocks said to have been filed in time, but said so only after the deadline."""
    return binding(viewer).filter(filed_at__lte=F("due_at"), filing_recorded_at__gt=F("due_at"))


def stopped(viewer: Actor = SYSTEM) -> QuerySet[Clock]:
    """Clocks ended or put off before the deadline, by a withdrawn mark or changed facts."""
    return binding(viewer).filter(stopped_at__lte=F("due_at")).exclude(stop_reason="")


def unfiled_marks() -> QuerySet[SeriousMark]:
    """The marks under which a filing is still owed."""
    return SeriousMark.objects.filter(pk__in=owed().values("mark"))


def trace(incident: Incident) -> list[AIModel]:
    """The models behind its reports, or where none is attributed, behind its deployment."""
    used = trace_of_reports(incident.reports.all()).ai_models
    if not used and incident.reports.filter(conflict="").exists():
        used = list(registry.ai_models().filter(releases__deployment=incident.deployment_id))
    upstream = [link.parent for link in graph.ancestry(model.pk for model in used)]
    return list(dict.fromkeys([*used, *upstream]))


def providers(incident: Incident) -> QuerySet[Organisation]:
    ids = {model.provider_id for model in trace(incident)} - {incident.deployment.deployer_id}
    return Organisation.objects.filter(pk__in=ids)


def untold(incident: Incident) -> QuerySet[Organisation]:
    standing = marks_on(SYSTEM, incident).filter(withdrawn_at=None)
    return providers(incident).exclude(pk__in=standing.values("organisation"))


def may_mark_for(viewer: Actor, incident: Incident) -> list[Organisation]:
    referred = referrals.standing().filter(incident__in=incident.family())
    parties = [incident.deployment.deployer, *(item.ai_model.provider for item in referred)]
    return [party for party in parties if viewer.may(Right.TRIAGE, party.pk)]


def lasting_facts(organisation: Organisation) -> set[str]:
    """What was last stated of the party itself, so that its next clocks can start unprompted."""
    last = SeriousMark.objects.filter(organisation=organisation).order_by("pk").last()
    return facts.LASTING & set(last.facts if last else ())


def incidents(viewer: Actor) -> QuerySet[Incident]:
    """The incidents that the viewer knows of, and so might mark as serious."""
    referred = referrals.standing().filter(ai_model__provider__in=viewer.organisations())
    known = Q(pk__in=access.incidents(viewer)) | Q(pk__in=referred.values("incident"))
    return Incident.objects.filter(known)


def unmarked_referrals(viewer: Actor) -> QuerySet[Referral]:
    """List referrals to the viewer's organisations that they have not marked as serious."""
    own = viewer.organisations(Right.TRIAGE)
    marked = SeriousMark.objects.filter(organisation__in=own, withdrawn_at=None).values("incident")
    found = referrals.standing().filter(ai_model__provider__in=own).exclude(incident__in=marked)
    return found.order_by("-pk")
