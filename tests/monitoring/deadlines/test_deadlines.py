"""Legal clocks: each rule, and what becomes of a clock."""

from datetime import UTC, date, datetime, timedelta

import pytest
from django.core import mail

from core import clock
from core.actors import COMMAND
from core.errors import Conflict, Forbidden, Refused
from core.extensions import members
from core.models import Event
from incidents.triage import regrouping
from incidents.triage import services as triage
from incidents.triage.timeline import timeline
from monitoring.deadlines import counting, reminders, rules, selectors, services
from monitoring.models.deadlines import Clock, SeriousMark
from supplychain.duties.selectors import OwedSource
from tests import build

AWARE = datetime(2028, 9, 1, 16, tzinfo=UTC)  # a Friday, when every rule is in force
DAY, HOUR = timedelta(days=1), timedelta(hours=1)
PROVIDER, CODE = "eu annex_iii system_provider", "eu signatory"
# The facts, the rule that sets the limit, the limit, and the day from which it applies.
CASES = [
    ("eu annex_iii deployer health", "eu-26-5", None, date(2027, 12, 2)),
    ("eu annex_i deployer health", "eu-26-5", None, date(2028, 8, 2)),
    (f"{PROVIDER} rights", "eu-73-2", 15 * DAY, date(2027, 12, 2)),
    ("eu annex_i system_provider property", "eu-73-2", 15 * DAY, date(2028, 8, 2)),
    ("eu annex_i annex_iii system_provider property", "eu-73-2", 15 * DAY, date(2027, 12, 2)),
    (f"{PROVIDER} infrastructure death", "eu-73-3", 2 * DAY, date(2027, 12, 2)),
    (f"{PROVIDER} widespread rights", "eu-73-3-widespread", 2 * DAY, date(2027, 12, 2)),
    (f"{PROVIDER} death health", "eu-73-4", 10 * DAY, date(2027, 12, 2)),
    ("eu equivalent_law system_provider death rights", "eu-73-9", 15 * DAY, date(2027, 12, 2)),
    ("eu systemic_risk health", "eu-55", None, date(2025, 8, 2)),
    ("eu systemic_risk older_model health", "eu-55", None, date(2027, 8, 2)),
    (f"{CODE} infrastructure cyber", "code-infrastructure", 2 * DAY, date(2025, 8, 2)),
    (f"{CODE} cyber death", "code-cyber", 5 * DAY, date(2025, 8, 2)),
    (f"{CODE} death rights", "code-death", 10 * DAY, date(2025, 8, 2)),
    (f"{CODE} rights", "code-harm", 15 * DAY, date(2025, 8, 2)),
    ("california frontier critical_safety", "sb53", 15 * DAY, date(2026, 1, 1)),
    ("california frontier imminent_risk", "sb53-urgent", 24 * HOUR, date(2026, 1, 1)),
    ("new_york frontier critical_safety", "raise", 72 * HOUR, date(2027, 1, 1)),
    ("new_york frontier imminent_risk", "raise-urgent", 24 * HOUR, date(2027, 1, 1)),
]


@pytest.fixture
def incident(deployment):
    return build.incident(build.report(deployment, "Privatewords. Ring 07700 900111."))


def mark(incident, facts, actor=COMMAND, at=AWARE, **more):
    with clock.at(at):
        return services.mark_serious(actor=actor, incident=incident, facts=facts.split(), **more)


def after(days):
    return clock.at(AWARE + timedelta(days=days))


def running(marked):
    return {item.rule: item.due_at for item in marked.clocks.all() if item.is_open}


def file(marked, rule, **more):
    item = marked.clocks.get(rule=rule, filed_at=None, stopped_at=None)
    return services.record_filing(actor=COMMAND, item=item, **more)


@pytest.mark.parametrize(("facts", "rule", "limit", "first_day"), CASES)
def test_each_rule_gives_its_earliest_limit_from_its_first_day(
    incident, facts, rule, limit, first_day
):
    marked = mark(incident, facts)
    assert running(marked) == {rule: limit and AWARE + limit}

    midnight = datetime.combine(first_day, datetime.min.time(), UTC)
    for marked.aware_at, waits_for in (midnight, None), (midnight - HOUR, first_day):
        [item] = counting.wanted(marked, rules.current().values()).values()
        assert item.applies_from == waits_for


def test_every_shipped_rule_has_a_case():
    later = {"code-intermediate", "code-final"}  # these have a test of their own
    assert {case[1] for case in CASES} | later == set(rules.shipped())


def test_no_rule_applies_without_its_place_system_party_and_harm(incident):
    for facts in (
        "california annex_iii system_provider death",
        "eu system_provider deployer death",
        "eu medical_device system_provider death",
        "california frontier health",
        "new_york signatory critical_safety",
    ):
        marked = mark(incident, facts)
        assert not running(marked), facts
        services.withdraw(actor=COMMAND, mark=marked, reason="Next.")


def test_a_deployer_that_cannot_reach_its_provider_takes_on_article_73(incident):
    marked = mark(incident, "eu annex_iii provider_unreachable death")
    assert running(marked) == {"eu-26-5": None, "eu-73-4": AWARE + 10 * DAY}


def test_an_urgent_report_runs_from_the_risk_and_the_ordinary_one_is_still_owed(incident):
    facts = "new_york frontier critical_safety imminent_risk"
    marked = mark(incident, facts, at=AWARE + DAY, aware_at=AWARE, risk_known_at=AWARE + HOUR)
    assert running(marked) == {"raise": AWARE + 72 * HOUR, "raise-urgent": AWARE + 25 * HOUR}


def test_the_code_wants_a_report_every_four_weeks_and_a_final_one_after_resolution(incident):
    marked = mark(incident, f"{CODE} health")
    with after(3):
        file(marked, "code-harm")
    assert running(marked) == {"code-intermediate": AWARE + 31 * DAY}
    with after(35):  # late, which does not put off the next
        assert file(marked, "code-intermediate").state == "filed_late"
    assert running(marked) == {"code-intermediate": AWARE + 59 * DAY}
    with after(50):
        services.resolve(actor=COMMAND, mark=marked, resolved_at=AWARE + 45 * DAY)
        assert running(marked) == {"code-final": AWARE + 105 * DAY}
        assert not selectors.stopped()
        with pytest.raises(Refused, match="Say why"):
            services.resolve(actor=COMMAND, mark=marked, resolved_at=None)
        file(marked, "code-final")
    assert not running(marked)


def test_a_rule_not_yet_in_force_says_so_and_is_never_missed(incident, team, browse):
    marked = mark(incident, f"{PROVIDER} death", at=datetime(2026, 3, 1, tzinfo=UTC))
    with after(0):
        reminders.watch()
        assert not selectors.missed() and not selectors.owed()
    page = browse(team).get(marked.get_absolute_url()).text
    assert "Not yet in force" in page and "no legal advice" in page
    assert not Event.objects.filter(kind__startswith="clock.").exists()


def test_a_party_is_reminded_twice_then_flagged_once_to_the_operator_too(incident, team, operator):
    mark(incident, f"{PROVIDER} death")
    for day in (4.9, 5, 6, 8.6, 10, 10.1, 11):
        with after(day):
            reminders.watch()
    with after(11):
        build.run_jobs()
        assert selectors.missed().count() == 1
    sent = [(m.subject.split()[1], m.to[0]) for m in mail.outbox if "73(4)" in m.subject]
    own = team.user.email
    assert sorted(sent) == sorted(
        [("Reminder:", own), ("Reminder:", own), ("Missed:", own), ("Missed:", operator.user.email)]
    )
    assert "Acme missed the deadline" in timeline(team, incident)[-1].sentence


def test_a_filing_keeps_the_time_claimed_and_the_time_recorded(incident):
    marked = mark(incident, f"{PROVIDER} death")
    with after(12):
        for wrong in AWARE - DAY, AWARE + 13 * DAY:
            with pytest.raises(Refused):
                file(marked, "eu-73-4", filed_at=wrong)
        item = file(marked, "eu-73-4", filed_at=AWARE + DAY)
        with pytest.raises(Conflict):
            services.record_filing(actor=COMMAND, item=item)
    event = Event.objects.get(kind="clock.filed")
    assert (event.claimed_at, event.recorded_at) == (AWARE + DAY, AWARE + 12 * DAY)
    assert item.is_recorded_late and list(selectors.recorded_late()) == [item]


def test_each_party_has_its_own_awareness_and_only_its_own_clocks_stop(incident, team):
    basis = build.organisation("basis")
    provider, marked = build.member(basis), mark(incident, f"{PROVIDER} death", actor=team)
    with after(2):
        told = services.tell_provider(actor=team, mark=marked, provider=basis)
        assert not running(told)
        services.restate(actor=provider, mark=told, facts=["eu", "death", "signatory"])
        with pytest.raises(Forbidden):
            services.withdraw(actor=team, mark=told, reason="Not for us to say.")
        services.withdraw(actor=team, mark=marked, reason="No one died.")
    assert running(told) == {"code-death": AWARE + 12 * DAY} and not running(marked)
    [owed] = [
        o
        for source in members(OwedSource)
        for o in source.find(provider, basis)
        if "Code" in o.what
    ]
    assert owed.due_at == AWARE + 12 * DAY

    other = build.incident(build.report(incident.deployment))
    mark(other, "eu rights", actor=team, tell=[basis])
    assert running(other.serious_marks.get(organisation=basis)) == {"code-harm": AWARE + 15 * DAY}


def test_a_provider_sees_its_clock_and_nothing_of_the_reports(incident, team, browse):
    basis = build.organisation("basis")
    triage.triage(actor=team, incident=incident, title="Titlewords")
    build.fix(incident)
    marked = mark(incident, "eu death", actor=team, tell=[basis])
    told, client = SeriousMark.objects.get(organisation=basis), browse(build.member(basis))
    for path in "/clocks/{}/", "/clocks/{}/report/", "/api/v1/serious/{}/report/":
        page = client.get(path.format(told.pk), {"words": "true"})
        assert page.status_code == 200
        assert not any(word in page.text for word in ("Privatewords", "Titlewords", "Mended"))
        assert client.get(path.format(marked.pk)).status_code == 404


def test_putting_off_a_clock_needs_a_reason_and_undoes_no_miss(incident, team, browse):
    marked = mark(incident, f"{PROVIDER} death")
    with after(11):
        with pytest.raises(Refused, match="Say why"):
            services.restate(actor=team, mark=marked, aware_at=AWARE + 5 * DAY)
        services.restate(actor=team, mark=marked, aware_at=AWARE + 5 * DAY, reason="Wrong day.")
        with pytest.raises(Refused):
            services.withdraw(actor=team, mark=marked, reason=" ")
        services.withdraw(actor=team, mark=marked, reason="Second thoughts.")
        assert [item.due_at for item in selectors.missed()] == [AWARE + 10 * DAY]
        assert [item.stop_reason for item in selectors.stopped()] == ["Second thoughts."]
    assert "Second thoughts." in browse(team).get(incident.get_absolute_url()).text


def test_clocks_follow_an_incident_through_merges(incident, team, browse):
    marked = mark(incident, f"{PROVIDER} death")
    last = incident
    for _ in range(2):
        heir = build.incident(build.report(incident.deployment))
        regrouping.merge(actor=team, incident_ids=[last.pk], target=heir)
        last = heir
    assert list(selectors.marks_on(team, last)) == [marked] and running(marked)
    assert "Article 73(4)" in browse(team).get(last.get_absolute_url()).text
    with pytest.raises(Conflict):
        mark(last, "eu death")


def test_the_operators_edit_is_logged_and_moves_no_running_clock(incident, operator, browse):
    marked, client = mark(incident, "california frontier critical_safety"), browse(operator)
    form = client.get("/clocks/rules/sb53/edit/").context["form"]
    typed = {name: form[name].value() or "" for name in form.fields}
    typed = {name: value for name, value in typed.items() if value}
    assert client.post("/clocks/rules/sb53/edit/", typed).context["form"].errors.keys() == {
        "reason"
    }
    client.post("/clocks/rules/sb53/edit/", typed | {"hours": 48, "reason": "Amended."})

    assert Event.objects.get(kind="rule.edited").data["hours"] == 48
    assert running(marked) == {"sb53": AWARE + 15 * DAY}
    assert "rules have changed" in client.get(marked.get_absolute_url()).text
    other = build.incident(build.report(incident.deployment))
    assert running(mark(other, "california frontier critical_safety")) == {"sb53": AWARE + 2 * DAY}

    new = typed | {"key": "own", "duty": "own", "starts_on": "2030-01-01", "reason": "A new act."}
    client.post("/clocks/rules/new/", new)
    assert rules.current()["own"].starts_on == date(2030, 1, 1)
    assert client.post("/clocks/rules/new/", new).status_code == 409


def test_a_team_marks_corrects_and_files_in_the_browser(incident, team, browse):
    client, basis = browse(team), build.organisation("basis")
    stated = {"harm": "death", "place": "eu", "standing": "signatory"}
    start = f"/clocks/start/{incident.pk}/"
    with after(1):
        for bad in "0001-01-01T00:00+14:00", "2030-01-01T00:00", "soon":
            assert (
                "aware_at" in client.post(start, stated | {"aware_at": bad}).context["form"].errors
            )
        stated["aware_at"] = "2028-09-01T16:00"
        page = client.post(start, stated | {"tell": basis.pk}).url
        client.post(f"{page}restate/", stated | {"harm": ["death", "cyber"]})
        item = Clock.objects.get(stopped_at=None)
        assert item.due_at == AWARE + 5 * DAY
        client.post(f"{page}file/", {"clock": item.pk, "filed_at": "2028-09-02T09:00"})
        client.post(f"{page}resolve/", {"resolved_at": "2028-09-02T10:00"})
        assert "final report" in client.get("/clocks/").text
    assert basis.serious_marks.get().was_told


def test_the_api_marks_files_and_gives_a_report_without_reporters_words(incident, api):
    client = api(key=build.key(incident.deployment.deployer, "read", "triage"))
    given = {"incident": incident.pk, "facts": ["eu", "signatory", "death"], "tell": ["basis"]}
    for bad in {"facts": ["eu"]}, {"facts": "death"}, {"tell": ["\0"]}, {"incident": 10**30}:
        assert client.post("/api/v1/serious/", given | bad).status_code == 400
    made = client.post("/api/v1/serious/", given).json()
    filed = client.post(f"/api/v1/clocks/{made['clocks'][0]['id']}/file/", {"reference": "A1"})
    assert filed.json()["state"] == "filed"
    owed = client.get("/api/v1/clocks/?show=owed").json()["results"]
    assert [item["rule"] for item in owed] == ["code-intermediate"]

    plain = client.get(f"/api/v1/serious/{made['id']}/report/")
    criteria = plain.json()["criteria"]
    assert len(criteria) == 29 and criteria[10]["answers"] == ["physical"]
    assert [c["number"] for c in criteria if c["mandatory"]] == [1, 2, 3, 4, 7, 10, 11]
    assert plain.json()["missing_mandatory"] == [2, 3] and "Privatewords" not in plain.text
    quoting = client.get(f"/api/v1/serious/{made['id']}/report/?words=true").text
    assert "Privatewords" in quoting and "900111" not in quoting
