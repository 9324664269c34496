"""What a person records in triage they can correct, and the log keeps both."""

from datetime import timedelta

import pytest

from audit.breaks import fixes as breaks
from audit.breaks.history import History
from core import clock
from core.actors import COMMAND, reporter
from core.errors import Conflict, Forbidden
from incidents.fixes import editing as fixes_amending
from incidents.fixes import services as fixes
from incidents.fixes import verdicts
from incidents.triage import dialogue, editing
from incidents.triage import services as triage
from incidents.triage.timeline import timeline
from supplychain.models import Deployment
from supplychain.registry.releases import record_release
from tests import build


@pytest.fixture
def report(deployment):
    with build.days_ago(20):
        return build.report(deployment)


@pytest.fixture
def incident(report):
    return build.incident(report)


@pytest.fixture
def fix(incident):
    with build.days_ago(10):
        return build.fix(incident)


@pytest.fixture
def caller(deployment, api):
    return api(key=build.key(deployment.deployer, "read", "triage"))


def day(days_ago):
    return clock.today() - timedelta(days=days_ago)


def told(incident, kind):
    return [item for item in timeline(COMMAND, incident) if item.kind == kind]


def arrives(incident, **fields):
    report = build.report(incident.deployment, **fields)
    build.join(incident, report)
    return report


def test_a_plan_is_corrected_on_the_page_and_the_timeline_keeps_the_old(
    fix, incident, team, browse
):
    desk, url = browse(team), f"/fixes/{fix.pk}/correct/"
    assert url in desk.get(incident.get_absolute_url()).text
    given = {"description": "A filter.", "kind": "guardrail", "landed_at": day(10)}
    assert desk.post(url, given).status_code == 302
    corrected = build.fresh(fix)
    assert (corrected.description, corrected.landed_at) == ("A filter.", fix.landed_at)
    [item] = told(incident, "fix.corrected")
    assert (item.note, "from Prompt change to Guardrail" in item.sentence) == ("Mended.", True)
    assert "Nothing changed" in desk.post(url, given, follow=True).text


def test_a_landing_that_is_moved_back_is_shown_as_backdated(fix, incident, caller):
    record_release(actor=COMMAND, deployment=fix.deployment, version="2", starts_on=day(15))
    url = f"/api/v1/fixes/{fix.pk}/"
    assert caller.patch(url, {"landed_at": f"{day(-3)}T00:00Z"}).status_code == 400
    shown = caller.patch(url, {"landed_at": f"{day(15)}T12:00Z", "release": "2"}).json()
    assert (shown["release"], shown["landing_recorded_at"][:10]) == ("2", str(day(0)))
    [item] = told(incident, "fix.landing_corrected")
    assert item.is_backdated
    assert f"from {day(10)} to {day(15)} in release 2" in item.sentence
    assert len(list(breaks.backdated(History(COMMAND, Deployment.objects.all())))) == 1


def test_no_correction_or_withdrawal_hides_a_failed_fix(fix, incident, caller, operator):
    recurred, url = arrives(incident, occurred_on=day(5)), f"/api/v1/fixes/{fix.pk}/"
    assert caller.patch(url, {"landed_at": f"{day(1)}T12:00Z"}).status_code == 200
    assert build.fresh(incident).state == "regressed"
    judgement = {"report": recurred.pk, "recurred": False}
    assert caller.post(f"/api/v1/incidents/{incident.pk}/judge/", judgement).status_code == 409
    assert caller.post(f"{url}withdraw/").status_code == 409
    fixes_amending.withdraw_fix(actor=COMMAND, fix=build.fix(incident))
    assert (build.fresh(incident).state, build.fresh(incident).fix) == ("regressed", fix)
    verdicts.overrule(actor=operator, incident=incident, report_id=recurred.pk, is_overruled=True)
    assert caller.post(f"{url}withdraw/").json()["withdrawn_at"]


def test_a_withdrawn_fix_returns_its_incident_to_the_queue(fix, incident, report, caller, api):
    verdicts.answer_fix(actor=reporter(report.pk), worked=True)
    url = f"/api/v1/fixes/{fix.pk}/"
    assert caller.post(f"{url}withdraw/").json()["landed_at"] is None
    story = api(receipt=report.receipt).get("/api/v1/receipt/").json()
    assert (story["state"], story["fix"], story["asked_about_fix"]) == ("triaged", None, None)
    assert {caller.post(f"{url}{verb}/").status_code for verb in ("land", "withdraw")} == {409}
    assert caller.get("/api/v1/fixes/?is_planned=true").json()["count"] == 0
    assert told(incident, "fix.withdrawn")


def test_moving_a_due_date_that_has_passed_leaves_the_break(incident):
    with build.days_ago(9):
        fix = fixes.record_fix(
            actor=COMMAND, incidents=[incident], kind="prompt", description="Soon.", due_on=day(-2)
        )
    fixes_amending.correct_fix(actor=COMMAND, fix=fix, due_on=day(-30))
    [found] = breaks.overdue(History(COMMAND, Deployment.objects.all()))
    assert "due date was changed" in found.outcome


def test_a_judged_recurrence_can_be_judged_again(fix, incident, team, browse):
    judgement = {"actor": team, "incident": incident, "report_id": arrives(incident).pk}
    for recurred, state in (False, "fix_landed"), (True, "regressed"), (False, "fix_landed"):
        verdicts.judge_recurrence(**judgement, recurred=recurred)
        assert build.fresh(incident).state == state
        assert "Correct the judgement" in browse(team).get(incident.get_absolute_url()).text
    with pytest.raises(Conflict, match="already"):
        verdicts.judge_recurrence(**judgement, recurred=False)


def test_only_its_author_corrects_or_withdraws_a_note(incident, team, operator, browse):
    note = triage.add_note(actor=team, incident=incident, text="It is the cache.")
    with pytest.raises(Forbidden):
        editing.correct_note(actor=operator, note=note, text="It is our fault.")
    desk = browse(team)
    desk.post(f"/notes/{note.pk}/correct/", {"text": "It is the prompt."})
    desk.post(f"/notes/{note.pk}/withdraw/")
    notes = [item.note for item in timeline(team, incident) if item.is_former]
    assert (notes, incident.notes.count()) == (["It is the cache.", "It is the prompt."], 0)


def test_a_remedy_is_corrected_and_withdrawn_and_erased_with_its_report(report, caller, api):
    dialogue.record_remedy(actor=COMMAND, report=report, kind="refund", description="€500")
    [remedy] = caller.get(f"/api/v1/remedies/?report={report.pk}").json()["results"]
    url, holder = f"/api/v1/remedies/{remedy['id']}/", api(receipt=report.receipt)
    caller.patch(url, {"description": "€50"})
    assert holder.get("/api/v1/receipt/").json()["remedies"][0]["description"] == "€50"
    assert caller.post(f"{url}withdraw/").status_code == 204
    assert holder.get("/api/v1/receipt/").json()["remedies"] == []
    assert [former.text for former in report.former_texts.order_by("pk")] == ["€500", "€50"]
    holder.delete("/api/v1/receipt/")
    assert not report.former_texts.exists()
