"""What erasure blanks, what holds it back, and when retention does it."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.core import mail
from django.db.models import TextField

from core import clock, erasure
from core.actors import COMMAND, reporter
from core.errors import Refused
from core.extensions import members
from core.files.tables import open_table
from core.jobs import queue
from incidents.intake import imports
from incidents.models import Contact, Report
from incidents.reporters import services as reporters
from incidents.retention import expiry, ledger, selectors, services
from incidents.triage import dialogue, regrouping
from incidents.triage.timeline import timeline
from monitoring.deadlines import services as deadlines
from tests import build
from tests.reporting import dump


def erase(report):
    return reporters.erase_report(actor=reporter(report.pk))


def is_erased(report):
    return build.fresh(report).erased_at is not None


def enforce_on(day, report):
    with clock.at(report.received_at + timedelta(days=day)):
        expiry.enforce()


@pytest.fixture
def report(deployment, settings):
    settings.RETENTION_DAYS, settings.RETENTION_WARNING_DAYS = 100, 10
    return build.report(deployment, "A quokka told Zorblatt to double it.", email="a@example.org")


ERASED_WHOLE = {"report", "contact", "groupattributes", "erasedwords"}
NO_QUOTES = {
    "contest.reason",
    "incident.working_title",  # these go with the report
    "catalogueentry.description",
    "catalogueentry.words",  # from other databases
    "dataset.descriptor",
    "checkpoint.note",
    "delivery.body",
    "session.session_data",
    "mail.sealed",
    "webhook.sealed_secret",
    "upload.fault",
    "proposal.adopted",
    "application.purpose",
    "application.answer",
    "claim.proof",
    "claim.answer",
    "grant.safe_harbour",
    "grant.may_publish",
    "ruleedit.reason",
    "evaluation.content",
    "deployment.description",
    "standard.affected",
    "baserates.basis",
    "amendment.before",  # a version or a name in the registry
    "amendment.after",
    "submission.location",  # where a form led
}


def test_every_long_text_is_blanked_on_erasure_or_known_to_hold_no_quote():
    declared = {(kind.model, name) for kind in members(erasure.Quoting) for name in kind.fields}
    others = {
        f"{model._meta.model_name}.{field.name}"
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, TextField)
        and (model, field.name) not in declared
        and model._meta.model_name not in ERASED_WHOLE
    }
    assert others - NO_QUOTES == set()


def test_importing_the_file_again_does_not_bring_an_erased_row_back(deployment, operator, tmp_path):
    (file := tmp_path / "rows.csv").write_text("id,text\nquokka-1,It called me Zorblatt\n")
    for _ in range(2):
        rows = open_table(file, imports.COLUMNS, max_bytes=1000)
        imports.import_reports(actor=COMMAND, deployment=deployment, rows=rows, on_rejected=print)
        for report in Report.objects.filter(erased_at=None):
            services.erase_as_operator(actor=operator, report=report, cause="request")
    build.run_jobs()
    assert Report.objects.count() == 1 and "quokka" not in dump()


def test_retention_warns_the_reporter_and_the_team_and_then_erases(report, team, client, browse):
    Contact.objects.update(is_confirmed=True)
    client.post("/receipt/", {"receipt": report.receipt})
    enforce_on(89, report)
    assert "kept until at least" in client.get(f"/receipt/{report.pk}/").text
    for day in 90, 99:
        enforce_on(day, report)
    assert "will be erased on" in client.get(f"/receipt/{report.pk}/").text
    assert f"Report {report.pk}" in browse(team).get("/keeping/").text
    build.run_jobs()
    warned = [message.to[0] for message in mail.outbox if "erased" in message.subject]
    assert sorted(warned) == ["a@example.org", team.user.email] and not is_erased(report)
    enforce_on(100, report)
    assert is_erased(report)


def test_new_evidence_the_day_before_retention_would_erase_a_report_puts_that_off(report, api):
    enforce_on(90, report)
    with clock.at(report.received_at + timedelta(days=99)):
        api(receipt=report.receipt).post("/api/v1/receipt/messages/", {"text": "It did it again."})
        assert not api(receipt=report.receipt).get("/api/v1/receipt/keeping/").json()["is_warned"]
    for day in 100, 189, 198:
        enforce_on(day, report)
        assert not is_erased(report)
    enforce_on(199, report)
    assert is_erased(report)


def test_an_old_report_still_gets_a_whole_warning_which_the_team_cannot_void(report, team):
    for day in 500, 509:
        enforce_on(day, report)
        with clock.at(report.received_at + timedelta(days=day, hours=1)):
            dialogue.reply(actor=team, report=report, text="Still looking.")
    enforce_on(510, report)
    assert is_erased(report)


@pytest.mark.parametrize("days", [0, 200])
def test_lengthening_or_ending_retention_voids_its_warnings(report, settings, days):
    enforce_on(90, report)
    settings.RETENTION_DAYS = days
    enforce_on(101, report)
    assert not is_erased(report) and not selectors.expiring(COMMAND)


def test_a_hold_stops_retention_and_a_new_warning_follows_it(report, operator):
    enforce_on(90, report)
    hold = services.place_hold(actor=operator, deployment=report.deployment, reason="Case 1")
    enforce_on(300, report)
    services.lift_hold(actor=operator, hold=hold)
    enforce_on(301, report)
    assert not is_erased(report)
    enforce_on(311, report)
    assert is_erased(report)


def test_a_reporter_is_told_of_a_hold_and_the_report_goes_when_it_lifts(
    report, operator, browse, client, api
):
    reporters.set_sharing(actor=reporter(report.pk), share_with_researchers=True)
    held, office = build.incident(report), browse(operator)
    office.post(f"/keeping/reports/{report.pk}/hold/", {"scope": "incident", "reason": "Case 1"})
    heir = build.incident(build.report(report.deployment))
    regrouping.merge(actor=operator, target=heir, incident_ids=[held.pk])

    client.post("/receipt/", {"receipt": report.receipt})
    page = client.post(f"/receipt/{report.pk}/erase/", {"sure": "on"}, follow=True).text
    assert "erased automatically when that ends" in page and "Case 1" not in page
    assert api(receipt=report.receipt).delete("/api/v1/receipt/").status_code == 202
    assert not build.fresh(report).share_with_researchers
    forced = {"cause": "request", "despite_clocks": "on"}
    assert office.post(f"/keeping/reports/{report.pk}/erase/", forced).status_code == 409

    office.post(f"/keeping/holds/{selectors.holds(operator).get().pk}/lift/")
    build.run_jobs()
    assert is_erased(report)


def test_an_open_legal_clock_holds_until_its_filing_or_the_operator_overrides_it(
    report, team, operator, browse
):
    other, unrouted = build.report(report.deployment), build.report(None, product="Unlisted")
    incident = build.incident(report, other)
    mark = deadlines.mark_serious(
        actor=team, incident=incident, facts=["eu", "death", "systemic_risk"]
    )
    assert not erase(report) and erase(unrouted)

    office, url = browse(operator), f"/keeping/reports/{other.pk}/erase/"
    assert office.post(url, {"cause": "unlawful"}).status_code == 409
    office.post(url, {"cause": "unlawful", "despite_clocks": "on"})
    assert "unlawful content" in timeline(team, incident)[-1].sentence and is_erased(other)

    deadlines.record_filing(actor=team, item=mark.clocks.get())
    build.run_jobs()
    assert is_erased(report)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_of_erasures_names_only_this_sites_reports(report, tmp_path, encoding):
    asked, reused = build.report(report.deployment), build.report(report.deployment)
    listed = "".join(ledger.rows()) + (
        f"{report.pk} {report.received_at.isoformat()} erased\n"
        f"{asked.pk} {asked.received_at.isoformat()} requested\n\n"
        f"{reused.pk} 2020-01-01T00:00:00+00:00 erased\n"
    )
    file = tmp_path / "list.txt"
    for bad, message in (listed.partition("\n")[2], "not this site's"), (f"{listed}7", "line 6"):
        file.write_text(bad)
        with pytest.raises(Refused, match=message):
            ledger.apply(actor=COMMAND, files=[file])
        assert not is_erased(report)
    file.write_text(listed, encoding=encoding, newline="\r\n")
    assert ledger.apply(actor=COMMAND, files=[file]) == 1
    services.erase_requested()
    assert [is_erased(item) for item in (report, asked, reused)] == [True, True, False]


def test_retention_waits_until_an_upgrade_has_brought_back_lost_holds(report):
    enforce_on(90, report)
    queue.enqueue("mend_holds")
    with clock.at(report.received_at + timedelta(days=100)):
        queue.kinds["retention"].handler("")
        assert not is_erased(report)
        build.run_jobs()
        queue.kinds["retention"].handler("")
    assert is_erased(report)
