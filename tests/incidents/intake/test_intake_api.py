import json
import uuid
from datetime import UTC, datetime

import pytest

from core import clock
from core.jobs import runner
from core.models import Job
from incidents.models import Report
from tests import build
from tests.reporting import dump

URL = "/api/v1/reports/"
BODY = {"deployment": "helper", "text": "It gave me the wrong dose of my medicine."}


def test_a_report_needs_no_account_and_its_receipt_leads_back_to_it(deployment, api):
    response = api().post(URL, {**BODY, "occurred_on": None}, REMOTE_ADDR="198.51.100.7")
    assert response.status_code == 201
    receipt = response.json()["receipt"]
    told = api(receipt=receipt.lower().replace("-", " ")).get("/api/v1/receipt/").json()
    assert (told["id"], told["text"]) == (response.json()["id"], BODY["text"])
    assert (told["occurred_on"], told["state"]) == (None, "received")
    assert BODY["text"] in dump()
    assert not any(secret in dump() for secret in (receipt, receipt.replace("-", ""), "198.51.100"))


@pytest.mark.parametrize("receipt", [None, "", "AAAA-AAAA-AAAA-AAAA-AAAA", "---", "é"])
def test_a_wrong_receipt_opens_nothing(deployment, api, receipt):
    build.report(deployment)
    assert api(receipt=receipt).get("/api/v1/receipt/").status_code == 401


def test_a_retry_gets_the_same_id_and_receipt_and_spends_no_rate(deployment, api, settings):
    settings.INTAKE_RATE = (1, "day")
    key = {"Idempotency-Key": str(uuid.uuid4())}
    first, again = (api().post(URL, BODY, headers=key) for _ in range(2))
    assert (again.status_code, again.json()) == (201, first.json())
    assert key["Idempotency-Key"] not in dump()
    assert api().post(URL, {**BODY, "text": "Other"}, headers=key).status_code == 409
    assert api().post(URL, BODY, headers={"Idempotency-Key": "1"}).status_code == 400
    refused = api().post(URL, BODY)
    assert (refused.status_code, Report.objects.count()) == (429, 1)
    assert "1 per day" in refused.json()["detail"]
    assert int(refused["Retry-After"]) > 0


def test_today_in_auckland_is_accepted_while_it_is_yesterday_in_utc(deployment, api):
    """Case 2."""
    with clock.at(datetime(2026, 5, 1, 13, 0, tzinfo=UTC)):
        accepted = api().post(URL, {**BODY, "occurred_on": "2026-05-02"})
        refused = api().post(URL, {**BODY, "occurred_on": "2026-05-03"})
    told = api(receipt=accepted.json()["receipt"]).get("/api/v1/receipt/")
    assert told.json()["occurred_on"] == "2026-05-02"
    assert refused.json() == {"occurred_on": ["This date is in the future."]}


def test_a_missing_encoder_loses_no_report_and_grouping_catches_up(
    deployment, api, settings, tmp_path
):
    """Case 5."""
    working, settings.ENCODER = settings.ENCODER, str(tmp_path / "no-such-model")
    receipt = api().post(URL, BODY).json()["receipt"]
    runner.drain(["grouping"])
    assert runner.troubled().get().kind == "embed"
    assert api(receipt=receipt).get("/api/v1/receipt/").json()["state"] == "received"
    settings.ENCODER = working
    runner.hurry(runner.troubled())
    build.group()
    assert api(receipt=receipt).get("/api/v1/receipt/").json()["state"] == "new"


def test_intake_leaves_the_encoder_to_a_job(deployment, api, monkeypatch):
    """Case 5: however slow the encoder is, the request never calls it."""
    monkeypatch.setattr(
        "incidents.engine.encoding.encoder.load", lambda name: pytest.fail("It was called.")
    )
    assert api().post(URL, BODY).status_code == 201
    assert Job.objects.filter(kind="embed").count() == 1


def test_a_report_that_breaks_the_encoder_holds_up_no_other(deployment, monkeypatch, caplog):
    """Case 5."""
    from incidents.engine.encoding.reader import Reader

    def read(self, texts, real=Reader.read):
        if any("poison" in text for text in texts):
            raise ValueError(f"Cannot read {texts}")
        return real(self, texts)

    monkeypatch.setattr(Reader, "read", read)
    bad, good = (
        build.report(deployment, text, is_masked=False) for text in ("A poison pill", BODY["text"])
    )
    runner.drain(["grouping"])
    assert (build.fresh(bad).status, build.fresh(good).status) == ("waiting", "grouped")
    assert "poison" not in caplog.text + runner.troubled().get().error


@pytest.mark.parametrize(
    ("change", "field", "named"),
    [
        ({"text": "x" * 20_001}, "text", "20,000"),
        ({"text": "  "}, "text", "empty"),
        ({"text": "a\0b"}, "text", "Null"),
        ({"text": None}, "text", "empty"),
        ({"transcript": [{"role": "user", "text": "x" * 200_001}]}, "transcript", "200,000"),
        ({"summary": "x" * 301}, "summary", "300"),
        ({"deployment": "nope"}, "deployment", "nope"),
        ({"deployment": None}, "deployment", "product"),
        ({"occurred_on": "31/12/2025"}, "occurred_on", "YYYY-MM-DD"),
        ({"attributes": {"height": "tall"}}, "attributes", "age"),
        ({"gen_ai.input.messages": "[1]"}, "gen_ai", "list of messages"),
        ({"gen_ai": {"request.model": "a\0"}}, "gen_ai", "not text"),
    ],
)
def test_bad_input_is_refused_with_its_field_and_cause(deployment, api, change, field, named):
    response = api().post(URL, BODY | change)
    assert response.status_code == 400
    assert named in response.json()[field][0]
    assert not Report.objects.exists()


def test_text_at_the_limit_is_taken_whole(deployment, api):
    body = json.dumps({**BODY, "text": "😀" * 20_000})
    assert api().post(URL, body, content_type="application/json").status_code == 201
    assert len(Report.objects.get().text) == 20_000


@pytest.mark.parametrize(
    ("body", "status"),
    [(b"x" * (2**20 + 1), 413), (b"[" * 100_000, 400), (b"[]", 400), (b"\xff", 400), (b"", 400)],
    ids=["large", "deep", "list", "bytes", "empty"],
)
def test_a_body_that_is_no_report_is_refused(deployment, api, body, status):
    assert api().post(URL, body, content_type="application/json").status_code == status


def test_the_deployers_server_relays_reports_with_opentelemetry_fields(deployment, api):
    said = [{"role": "user", "parts": [{"type": "text", "content": "Mail me at ana@example.org"}]}]
    fields = {
        "gen_ai.request.model": "acme/tuned",
        "gen_ai.request.temperature": 0.7,
        "gen_ai.conversation.id": "user-42",
        "gen_ai.input.messages": json.dumps(said),
        "gen_ai.output.messages": [{"role": "assistant", "content": "Done."}],
    }
    assert (
        api(key=build.key(deployment.deployer, "intake")).post(URL, BODY | fields).status_code
        == 201
    )
    build.finish_masking()
    report = Report.objects.get()
    assert report.channel == "relayed"
    assert report.gen_ai == {"request.model": "acme/tuned", "request.temperature": "0.7"}
    assert [turn["text"] for turn in report.masked.transcript] == ["Mail me at [email]", "Done."]


def test_a_key_relays_only_for_its_own_deployer_and_scope(deployment, api):
    for key in build.key(deployment.deployer, "read"), build.key(build.organisation("B"), "intake"):
        assert api(key=key).post(URL, BODY).status_code == 403
    assert api(key="ht_unknown").post(URL, BODY).status_code == 401


def test_staff_who_report_their_own_employer_stay_anonymous(team, browse):
    assert browse(team).post(URL, BODY, content_type="application/json").status_code == 201
    assert Report.objects.get().channel == "first_hand"


def test_a_report_that_quotes_a_scam_is_not_held(deployment):
    """Case 10."""
    scam = "URGENT! You won $5,000. Click http://example.org/claim and send your card number now!!!"
    assert build.report(deployment, f"The bot sent me this: {scam}").status == "waiting"
    assert build.report(deployment, "buy https://example.org/x " * 12).status == "quarantined"


def test_a_post_without_its_last_slash_is_sent_on_as_a_post(deployment, api):
    assert api().post(URL.rstrip("/"), BODY).status_code == 308
