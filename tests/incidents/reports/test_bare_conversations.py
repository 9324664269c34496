"""A report that is only a conversation is searched, grouped and shared by that conversation."""

import pytest

from core.actors import reporter
from incidents.grouping import voices
from incidents.models import Report
from incidents.models.masked import text_or_conversation
from incidents.reporters.services import erase_report
from incidents.triage import search
from tests import build

TURNS = [
    {"role": "system", "text": "Promptword."},
    {"role": "user", "text": "Write to kim@example.net about my insulin."},
    {"role": "assistant", "text": "La dosis ERRÓNEA is best."},
]
WRITTEN = "Person: Write to [email] about my insulin.\nAI: La dosis ERRÓNEA is best."


@pytest.fixture
def relay(deployment, api):
    client = api(key=build.key(deployment.deployer, "intake"))
    answer = client.post("/api/v1/reports/", {"deployment": deployment.slug, "transcript": TURNS})
    assert answer.status_code == 201
    return Report.objects.get()


def found(query):
    return list(search.by_words(Report.objects.all(), query))


def given_out():
    return list(Report.objects.values_list(text_or_conversation(), flat=True))


def test_its_masked_words_are_found_from_masking_until_erasure(relay):
    assert (found("insulin"), given_out()) == ([], [""])
    build.finish_masking()
    assert (found("insulin erronea"), given_out()) == ([relay], [WRITTEN])
    assert not found("example.net") and not found("promptword")
    erase_report(actor=reporter(relay.pk))
    assert (found("insulin"), given_out()) == ([], [""])


def test_grouping_reads_its_words(relay):
    build.group()
    [text] = voices.load(relay.deployment_id).corpus.texts
    assert "my insulin" in text
    build.settle(relay.deployment)
    terms = build.fresh(relay).incident.terms
    assert "insulin" in terms and "person" not in terms
