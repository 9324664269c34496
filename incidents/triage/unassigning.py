"""Giving back to the queue the incidents, fixes and dangers of those who left a team."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from core.actors import SYSTEM
from core.log import events
from core.log.kinds import EventKind
from core.models import Membership
from core.rights import Right
from incidents.models import Fix, Incident, SafetyEntry
from incidents.reports.blanking import intact
from incidents.safety.events import SAFETY_DISOWNED
from incidents.triage.events import FIX_DISOWNED, INCIDENT_UNASSIGNED
from supplychain.locking import lock


def _stranded(model: Any, person: str) -> QuerySet[Any]:
    """The records whose person has no right to triage them. An operator has that everywhere."""
    roles = [role for role, rights in Membership.RIGHTS.items() if Right.TRIAGE in rights]
    team = Membership.objects.filter(
        user=OuterRef(person), organisation=OuterRef("deployment__deployer"), role__in=roles
    )
    return model.objects.filter(
        ~Exists(team), deployment__isnull=False, **{f"{person}__is_operator": False}
    )


def _give_back(model: Any, person: str, aspect: str, kind: EventKind) -> None:
    for pk, deployment_id in list(_stranded(model, person).values_list("pk", "deployment")):
        with transaction.atomic():
            lock(deployment_id)
            item = _stranded(model, person).filter(pk=pk).first()
            if item is None or aspect not in intact(item):
                continue
            data = {model._meta.model_name: pk, "user": getattr(item, person).pk}
            covered = Incident.objects.filter(coverage__fix=item) if model is Fix else []
            setattr(item, person, None)
            events.save(SYSTEM, kind, item, aspect, about=covered, data=data)


def give_back_work() -> None:
    _give_back(Incident, "assignee", "triage", INCIDENT_UNASSIGNED)
    _give_back(Fix, "owner", "plan", FIX_DISOWNED)
    _give_back(SafetyEntry, "owner", "owner", SAFETY_DISOWNED)
