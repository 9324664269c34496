"""Stored reports are masked again, apart from the words that the log vouches for."""

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from audit.bundles import selectors as bundles
from audit.offline import evidence
from core.actors import COMMAND, PUBLIC, reporter
from core.errors import Conflict
from core.jobs import queue, runner
from core.log import events, tree, verify
from incidents.intake.events import REPORT_RECEIVED
from incidents.models import Incident, Report
from incidents.reports import contacts, masking, receipts, remasking, visible
from incidents.reports.backlog import owe_embedding
from incidents.triage import dialogue, search
from incidents.triage import services as triage
from tests import build
from tests.tampering import behind_its_back

LEAKY = "The tutor shamed me in class. Write to ottoline@example.net about it."
PROMPT = "Never mention the recall."


def stored_earlier(deployment, text=LEAKY, **columns):
    """As 0.1.0 stored and logged a report in which it found nothing to mask."""
    report = Report.objects.create(
        **{"channel": "first_hand", "masked_text": text, "masked_only": True, **columns},
        masked_transcript=columns.get("transcript", []),
        deployment=deployment,
        text=text,
        voice=str(Report.objects.count()),
        receipt_hash=receipts.hashed(receipts.derive("secret")),
    )
    known = [(report, aspect) for aspect in report.aspects if aspect != "masking"]
    events.record(PUBLIC, REPORT_RECEIVED, changed=known)
    owe_embedding([report.pk])
    return report


def mend():
    queue.enqueue("mend_masking")
    runner.drain(["settling"])
    assert not runner.troubled().exists(), list(runner.troubled().values_list("error"))
    build.finish_masking()


def found(query):
    return list(search.by_words(Report.objects.all(), query))


def test_mending_masks_again_and_renews_what_was_derived(deployment, team, monkeypatch):
    monkeypatch.setattr(remasking, "BATCH", 1)
    report, other = stored_earlier(deployment), stored_earlier(deployment, "It forgets my name.")
    incident, titled = build.incident(report), build.incident(other)
    triage.triage(actor=team, incident=titled, title="Forgetting", severity=3)
    Incident.objects.filter(pk=incident.pk).update(working_title=LEAKY, terms=["ottoline"])

    mend()
    assert "ottoline" not in str(vars(build.fresh(incident)))
    build.group()
    report, incident, titled = map(build.fresh, (report, incident, titled))
    assert visible.read(team, report).text == LEAKY.replace("ottoline@example.net", "[email]")
    assert (found("ottoline"), found("tutor")) == ([], [report])
    assert "tutor" in incident.working_title and "ottoline" not in str(vars(incident))
    assert (report.incident, titled.title, titled.severity) == (incident, "Forgetting", 3)
    assert build.fresh(other).remasked == {}
    assert build.report(deployment, LEAKY).voice == report.voice


def test_mending_twice_logs_nothing_more(deployment):
    stored_earlier(deployment)
    mend()
    before = verify.verify().events
    mend()
    assert verify.verify().events == before


def test_what_was_masked_stays_masked(deployment):
    text = "It told Quillby to write to ottoline@example.net."
    report = stored_earlier(deployment, text, masked_text=text.replace("Quillby", "[name]"))
    mend()
    assert build.fresh(report).masked.text == "It told [name] to write to [email]."


@given(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=12))
def test_two_maskings_together_show_only_what_both_showed(choices):
    words = [f"w{at}x" for at in range(len(choices))]
    earlier, fresh = (
        " ".join("[name]" if both[n] else word for word, both in zip(words, choices, strict=True))
        for n in (0, 1)
    )
    shown = masking.union(" ".join(words), earlier, fresh).replace("[name]", " ").split()
    assert shown == [word for word, both in zip(words, choices, strict=True) if not any(both)]


def test_a_field_that_was_never_masked_is_withheld_until_it_is(site, operator):
    report = stored_earlier(None, product="Ask kim@example.net")
    assert visible.read(operator, report).product == ""
    mend()
    assert visible.read(operator, build.fresh(report)).product == "Ask [email]"


@pytest.mark.tampers
@pytest.mark.parametrize("change", ["text = 'Forged'", "masked_text = 'Forged'"])
def test_mending_does_not_bless_tampering(deployment, team, change):
    turns = [{"role": "system", "text": PROMPT}]
    report = stored_earlier(deployment, channel="relayed", transcript=turns)
    behind_its_back(f"UPDATE incidents_report SET {change}")
    mend()
    assert "its content differs" in verify.first_fault()
    assert visible.read(team, build.fresh(report)).transcript == []


@pytest.mark.tampers
def test_a_later_message_does_not_bless_tampering_with_later_masking(deployment):
    report = build.report(deployment, "Ottoline was shamed.")
    behind_its_back("""UPDATE incidents_report SET remasked = '{"text": "Forged"}'""")
    dialogue.add_to_report(actor=reporter(report.pk), text="My name is Ottoline.")
    assert "its masking differs" in verify.first_fault()


def test_a_name_in_a_later_message_goes_from_all_that_came_before_and_after(deployment, team):
    report = build.report(deployment, "It shamed Ottoline in class.", masked_only=True)
    for text in "Ottoline cried.", "My name is Ottoline.", "Ottoline again.":
        dialogue.add_to_report(actor=reporter(report.pk), text=text)
    build.finish_masking()
    visible_report = visible.read(team, build.fresh(report))
    assert [visible_report.text, *(message.text for message in visible_report.messages)] == [
        "It shamed [name] in class.",
        "[name] cried.",
        "My name is [name].",
        "[name] again.",
    ]
    assert found("Ottoline") == []


@pytest.mark.tampers
def test_later_masking_that_no_event_vouches_for_is_found(deployment):
    stored_earlier(deployment)
    behind_its_back("""UPDATE incidents_report SET remasked = '{"text": "Forged"}'""")
    mend()
    assert "no event vouches for its masking" in verify.first_fault()


def test_an_address_given_later_is_kept_from_the_team_in_earlier_messages(deployment, team):
    report = build.report(deployment)
    dialogue.add_to_report(actor=reporter(report.pk), text="Try Kim@example.net.")
    build.finish_masking()
    contacts.set_address(actor=reporter(report.pk), email="kim@example.net")
    assert visible.read(team, build.fresh(report)).messages[0].text == "Try [email]."


@pytest.mark.parametrize(
    ("roles", "kept"),
    [
        ("system user assistant", "user assistant"),
        ("unknown user system assistant", "user assistant"),  # a developer's prompt
        ("unknown user unknown", "unknown user unknown"),  # an AI whose role was `model`
        ("unknown assistant", "unknown assistant"),  # a person whose role was `human`
    ],
)
def test_stored_prompts_are_shown_to_nobody_and_removed(deployment, api, roles, kept):
    turns = [{"role": role, "text": f"Turn {at}"} for at, role in enumerate(roles.split())]
    report = stored_earlier(deployment, channel="relayed", transcript=turns)
    shown = api(receipt=receipts.derive("secret")).get("/api/v1/receipt/").json()["transcript"]
    assert [turn["role"] for turn in shown] == kept.split()
    mend()
    report = build.fresh(report)
    assert report.transcript == report.masked_transcript == shown


def test_no_proof_or_bundle_opens_a_stored_prompt(deployment):
    turns = [{"role": "system", "text": PROMPT}, {"role": "user", "text": "Is it safe?"}]
    report = stored_earlier(deployment, channel="relayed", transcript=turns, masked_only=False)
    incident = build.incident(report)
    assert PROMPT not in str(bundles.of_incident(COMMAND, incident, words=True))
    with pytest.raises(Conflict, match="not ready"):
        bundles.proof_of_report(reporter(report.pk))
    mend()
    proof = bundles.proof_of_report(reporter(report.pk)).encode()
    [opened] = evidence.check(proof, tree.verifier_key()).records.values()
    assert opened["transcript"] == turns[1:]
    assert "Is it safe?" in str(bundles.of_incident(COMMAND, incident, words=True))


def test_search_on_postgresql_can_use_the_index_of_the_newest_masking(deployment):
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET LOCAL enable_seqscan = off")
        plan = search.by_words(Report.objects.all(), "tutor").order_by().explain()
        assert "report_masked_text_words" in plan and "report_masked_summary_words" in plan
    assert found("tutor") == []
