"""What the first release stored and handed out must verify for ever. `released/` only grows."""

from pathlib import Path

import pytest
from django.apps import apps
from django.core.management.color import no_style
from django.core.serializers import deserialize
from django.db import connection

from audit.bundles import selectors as bundles
from audit.offline import evidence, story
from core.actors import COMMAND
from core.log import events, tree, verify
from core.models import Audited
from incidents.models import Incident, Report
from incidents.triage.events import CORRECTION_MENDED
from tests import build

RELEASED = Path(__file__).with_name("released")
SECRET = "the key of a fictional site"


def aspects():
    return sorted(
        f"{model._meta.label_lower} {aspect}: {' '.join(sorted(fields))}"
        for model in apps.get_models()
        if issubclass(model, Audited)
        for aspect, fields in model.aspects.items()
    )


def test_no_released_aspect_has_changed():
    """Put a new field in a new aspect, and add that line. A changed line breaks stored logs."""
    assert aspects() == (RELEASED / "aspects.txt").read_text().splitlines()


def test_a_stored_log_still_verifies_and_grows(site, settings):
    settings.SECRET_KEY = SECRET
    # A column may have been dropped since. If the log covered it, verifying fails.
    stored = deserialize("json", (RELEASED / "site.json").read_bytes(), ignorenonexistent=True)
    rows = [row.object for row in stored]
    for row in rows:
        row.save_base(raw=True, force_insert=True)  # `loaddata` would try an update first
    for statement in connection.ops.sequence_reset_sql(no_style(), {type(row) for row in rows}):
        connection.cursor().execute(statement)
    assert tree.verifier_key() == (RELEASED / "key.txt").read_text().strip()
    before = verify.verify()
    assert 0 < before.sealed < before.events and Report.objects.exists()
    build.organisation("Newcomer")
    tree.seal()
    assert verify.verify().sealed == before.events + 1


@pytest.mark.parametrize(
    ("name", "told"),
    [("incident.bundle.json", "BACKDATED by 3 days"), ("report.tlog-proof", "céleri")],
)
def test_evidence_that_was_handed_out_still_verifies(name, told):
    found = evidence.load(RELEASED / name, (RELEASED / "key.txt").read_text().strip())
    assert told in "\n".join(story.tell(found))


@pytest.mark.tampers
def test_a_later_release_can_add_and_retire_aspects(deployment, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.delitem(Incident.aspects, "redirect")
        earlier.setitem(Incident.aspects, "retired", ("opened_at",))
        incident = build.incident(build.report(deployment))
    verify.verify()
    opened = bundles.of_incident(COMMAND, incident)["openings"]
    assert {"state", "redirect"} & {item["aspect"] for item in opened} == {"state"}

    events.save(COMMAND, CORRECTION_MENDED, incident, "redirect")
    other = build.incident(build.report(deployment))
    Incident.objects.filter(pk=incident.pk).update(merged_into=other)
    with pytest.raises(verify.Broken, match="its redirect differs"):
        verify.verify()
