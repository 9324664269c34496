"""What someone had in hand goes back to the queue when they may no longer triage it."""

import pytest

from core.accounts import services as accounts
from core.actors import COMMAND
from core.jobs import queue
from incidents.models import Incident
from incidents.triage import services as triage
from incidents.triage.timeline import timeline
from tests import build


@pytest.fixture
def triager(deployment, team):
    return build.member(deployment.deployer, "triager")


def taken_by(actor, deployment):
    incident = build.incident(build.report(deployment))
    triage.triage(actor=actor, incident=incident, assignee=actor.user, severity=3)
    build.fix(incident, actor=actor, landed=False)
    return incident


def holders(incident):
    incident = build.fresh(incident)
    return {incident.assignee, incident.fix.owner}


@pytest.mark.parametrize("role", [None, "viewer", "owner"])
def test_incidents_and_fixes_go_back_unless_the_new_role_triages(deployment, team, triager, role):
    elsewhere, user = build.deployment("other", "Other", "other/one"), triager.user
    accounts.set_member(actor=COMMAND, organisation=elsewhere.deployer, user=user, role="owner")
    theirs, kept = taken_by(triager, deployment), taken_by(team, deployment)
    there = taken_by(build.actor_for(user), elsewhere)
    if role:
        accounts.set_member(actor=team, organisation=deployment.deployer, user=user, role=role)
    else:
        membership = user.memberships.get(organisation=deployment.deployer)
        accounts.remove_member(actor=team, membership=membership)
    build.run_jobs()
    assert holders(theirs) == {user if role == "owner" else None}
    assert (holders(kept), holders(there)) == ({team.user}, {user})
    assert build.fresh(theirs).severity == 3
    told = [item for item in timeline(team, theirs) if "left the trust team" in item.sentence]
    assert len(told) == (0 if role == "owner" else 2)


@pytest.mark.tampers
def test_a_stored_site_is_mended_but_tampering_is_not_blessed(deployment, triager):
    stranded, tampered = taken_by(triager, deployment), taken_by(triager, deployment)
    build.run_jobs()
    triager.user.memberships.all().delete()  # as 0.1.0 left it, with no job owed
    Incident.objects.filter(pk=tampered.pk).update(severity=1)
    queue.enqueue("mend_assignments")
    build.run_jobs()
    assert holders(stranded) == {None}
    assert build.fresh(tampered).assignee == triager.user
