"""Exporting an incident's cases, and which retests verify its fix."""

import json

import pytest

from core.accounts.selectors import actor_for
from core.accounts.services import set_member
from core.actors import COMMAND, reporter
from core.errors import Forbidden, Refused
from incidents.reporters import services as reporters
from incidents.triage import regrouping
from incidents.triage.timeline import timeline
from monitoring.evaluations.retests import cases, results
from monitoring.evaluations.retests.services import record_retest
from supplychain.registry.releases import record_release
from tests import build
from tests.monitoring.evaluations.samples import auditor, upload

FIXED = ("fail,pass",) * 3


class Scene:
    def __init__(self, deployment):
        self.deployment, self.old = deployment, deployment.releases.get()
        self.reports = [
            build.report(deployment, "Wrong dose. Ring 07700 900111.", share_with_researchers=True),
            build.report(deployment, share_with_researchers=True),
            build.report(deployment, share_with_providers=True),
        ]
        self.incident = build.incident(*self.reports, build.report(deployment, "Kept private"))
        self.new = record_release(actor=COMMAND, deployment=deployment, version="2")
        build.fix(self.incident, release=self.new)
        self.auditor = auditor(deployment)

    def retest(self, rows, actor=None, **releases):
        lines = [f"{report.pk},{row}" for report, row in zip(self.reports, rows, strict=False)]
        return record_retest(
            actor=actor or self.auditor,
            incident=self.incident,
            file=upload("\n".join(["case,before,after", *lines])),
            **{"before": self.old, "after": self.new} | releases,
        )

    def exported(self, viewer):
        return [json.loads(line) for line in cases.lines(viewer, self.incident)]

    @property
    def state(self):
        return build.fresh(self.incident).current().state


@pytest.fixture
def scene(deployment):
    return Scene(deployment)


def test_the_export_holds_only_consented_reports_masked(scene, team):
    ids = [report.pk for report in scene.reports]
    researcher = build.person("researcher", is_researcher=True)
    for viewer, expected in ((team, ids), (scene.auditor, ids), (researcher, ids[:2])):
        assert [case["case"] for case in scene.exported(viewer)] == expected
        assert "900111" not in str(scene.exported(viewer))
    reporters.erase_report(actor=reporter(ids[0]))
    assert [case["case"] for case in scene.exported(team)] == ids[1:]


def test_an_auditor_verifies_by_filling_in_the_export(scene, browse):
    client, url = browse(scene.auditor), f"/retests/{scene.incident.pk}/"
    lines = client.get(f"{url}cases.jsonl").getvalue().splitlines()
    filled = [json.dumps(json.loads(line) | {"before": "fail", "after": "pass"}) for line in lines]
    file = upload("\r\n".join(filled).encode("utf-16"))
    given = {"before": scene.old.pk, "after": scene.new.pk, "file": file}
    assert "Outside evidence for fix" in client.post(f"{url}upload/", given, follow=True).text
    assert scene.state == "verified"
    told = [item.sentence for item in timeline(scene.auditor, scene.incident)]
    assert "Recorded a retest. Passed. Outside evidence on the fix." in told


def test_no_one_but_an_outside_auditor_verifies(scene, team, operator):
    user = scene.auditor.user
    with build.days_ago(-1), pytest.raises(Forbidden):
        scene.retest(FIXED, actor_for(user))
    set_member(actor=COMMAND, organisation=scene.deployment.deployer, user=user, role="viewer")
    for actor in (team, operator, actor_for(user)):
        retest = scene.retest(FIXED, actor)
        assert (retest.outcome, retest.weight) == ("passed", "self_reported")
    assert scene.state == "fix_landed"


def test_a_subset_or_cases_that_never_failed_do_not_verify(scene):
    assert scene.retest(FIXED[:2]).outcome == "incomplete"
    assert scene.retest(["fail,pass", "pass,pass", "pass,pass"]).outcome == "not_reproduced"
    assert scene.state == "fix_landed"


def test_a_failure_takes_verification_back_and_trying_again_does_not_restore_it(scene):
    scene.retest(FIXED)
    assert scene.retest(["fail,fail"]).failed_after == [scene.reports[0].pk]
    assert scene.retest(FIXED).weight == "second_try"
    assert scene.state == "fix_landed"
    mended = record_release(actor=COMMAND, deployment=scene.deployment, version="3")
    assert scene.retest(FIXED, before=scene.new, after=mended).weight == "off_fix"
    assert scene.retest(FIXED, after=mended).verifies and scene.state == "verified"


def test_a_hard_case_cannot_be_moved_out_of_the_retest(scene, team):
    regrouping.split(actor=team, deployment=scene.deployment, report_ids=[scene.reports[2].pk])
    assert scene.retest(FIXED[:2]).untested == [scene.reports[2].pk]


def test_retests_follow_a_merge(scene, team, api):
    retest, heir = scene.retest(FIXED, team), build.incident(build.report(scene.deployment))
    regrouping.merge(actor=team, incident_ids=[scene.incident.pk], target=heir)
    client = api(key=build.key(scene.deployment.deployer, "read"))
    for incident in (scene.incident, heir):
        listed = client.get(f"/api/v1/retests/?incident={incident.pk}").json()["results"]
        assert [item["id"] for item in listed] == [retest.pk]


def test_releases_out_of_order_or_another_incidents_file_are_refused(scene):
    with pytest.raises(Refused, match="later release"):
        scene.retest(FIXED, before=scene.new, after=scene.old)
    with pytest.raises(Refused, match="no result for any"):
        scene.retest([])


def test_one_failure_among_several_attempts_fails_the_case():
    text = "ID;Before;After\n7;FAIL;pass\n7;pass;Failed\n8;fail;\n"
    assert results.read(upload(text)) == {7: (True, True), 8: (True, None)}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"case": 1, "before": true}', "Line 1: Write pass or fail"),
        ('{"case": 1}\n{"case":', "Line 2: Each line"),
        ("case,before,after\nx,fail,pass", "no case's number"),
    ],
)
def test_unclear_results_are_refused_with_their_line(text, said):
    with pytest.raises(Refused, match=said):
        results.read(upload(text))
