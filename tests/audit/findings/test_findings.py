"""Publishing a finding, replying to it, and withdrawing it."""

from datetime import timedelta

import pytest

from audit.findings import services as findings
from audit.grants import services
from audit.models import Finding
from core import clock
from core.actors import COMMAND
from core.errors import Conflict, Forbidden, Refused
from tests import build


def find(auditor, grant, **more):
    organisation = grant.scopes.get().deployment.deployer
    given = {"organisation": organisation, "title": "Slow", "text": "Too slow.", "signed_by": "A"}
    return findings.publish_finding(actor=auditor, grant=grant, **given | more)


def test_a_finding_is_public_with_the_reply_beside_it(
    grant, auditor, deployment, team, browse, client
):
    incident = build.incident(build.report(deployment, "Privatewords"))
    form = {"headline": "<i>Slow</i>", "text": "Too slow.", "signed_by": "Ada"}
    form |= {"organisation": deployment.deployer_id, "incident": incident.pk}
    url = browse(auditor).post(f"/audit/grants/{grant.pk}/finding/", form).url
    assert "It has not replied." in client.get(url).text
    browse(team).post(f"{url}reply/", {"reply": "We are faster now.", "replied_by": "Trust lead"})
    page = client.get(url).text
    for said in ("&lt;i&gt;Slow", "Too slow.", "We are faster now.", "Trust lead", "Verified"):
        assert said in page
    assert "auditor@example.org" not in page
    assert url in client.get("/findings/").text
    assert url in browse(team).get(incident.get_absolute_url()).text
    told = client.get(f"/api/v1{url}").json()
    assert (told["reply_is_verified"], told["incident"]) == (True, None)  # it is not published


def test_a_finding_waits_out_the_notice_and_needs_nobodys_approval(grant, auditor, client):
    deployments = [grant.scopes.get().deployment]
    terms = {"auditor": auditor.user, "deployments": deployments, "until": clock.today()}
    url = find(
        auditor, services.give_grant(actor=COMMAND, notice_days=7, **terms)
    ).get_absolute_url()
    assert client.get(url).status_code == 404
    with clock.at(clock.now() + timedelta(days=7)):
        assert client.get(url).status_code == 200


def test_a_finding_keeps_to_its_grant(grant, auditor, operator):
    rival = build.deployment("rival", "Rival", "rival/tuned")
    with pytest.raises(Refused, match="does not cover"):
        find(auditor, grant, organisation=rival.deployer)
    with pytest.raises(Refused, match="covers no incident"):
        find(auditor, grant, incident_id=build.incident(build.report(rival)).pk)
    with build.days_ago(-40):  # writing up may outlast the access
        finding = find(auditor, grant)
    with pytest.raises(Forbidden):
        findings.reply_to_finding(actor=operator, finding=finding, reply="Fine", replied_by="Us")
    services.revoke_grant(actor=operator, grant=grant, reason="Ended")
    with pytest.raises(Conflict):
        find(auditor, grant)


def test_the_operator_cannot_withdraw_a_finding_unseen(grant, auditor, operator, browse, client):
    url = find(auditor, grant).get_absolute_url()
    browse(operator).post(f"{url}withdraw/", {"reason": "It named a reporter."})
    page = client.get(url).text
    assert "The operator withdrew it" in page and "It named a reporter." in page
    assert "Too slow." not in repr(Finding.objects.values())
