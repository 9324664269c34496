"""Kinds of event are declared once, and the names that must stay strings agree with them."""

import re
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps
from django.db import transaction

from audit.offline import story
from core import clock, extensions
from core.actors import COMMAND
from core.log import events, kinds, verify
from core.log.kinds import EventKind
from core.webhooks import services as webhooks
from incidents.fixes.events import BY_STATE, FIX_LANDED
from incidents.states import State
from incidents.triage.events import NOTE_INTERNAL
from incidents.triage.timeline import timeline
from tests import build

ROOT = Path(__file__).parents[3]


def test_no_name_is_declared_twice():
    names = extensions.members(EventKind)
    assert FIX_LANDED in names
    assert sorted(names) == sorted(set(names))


@pytest.mark.parametrize(
    "site", sorted(ROOT.glob("tests/release/sites/*.zip")), ids=lambda p: p.stem
)
def test_every_kind_that_a_release_stored_is_declared(site, tmp_path):
    with zipfile.ZipFile(site) as archive:
        path = archive.extract("db.sqlite3", tmp_path)
    with closing(sqlite3.connect(path)) as database:
        stored = {kind for (kind,) in database.execute("SELECT kind FROM core_event")}
    assert FIX_LANDED in stored
    assert stored <= kinds.declared().keys()


def test_the_offline_verifier_and_templates_spell_only_declared_kinds():
    """Neither can import the declarations."""
    source = "".join(path.read_text() for path in ROOT.glob("audit/offline/*.py"))
    dotted = set(re.findall(r'"([a-z_]+\.[a-z_]+)"', source))
    models = {model._meta.label_lower for model in apps.get_models()}
    spelt = {name for name in dotted - models if not name.endswith((".json", ".txt"))}
    for path in ROOT.glob("templates/**/*.html"):
        spelt |= set(re.findall(r'\.kind [=!]= "(\w+\.\w+)"', path.read_text()))
    assert {FIX_LANDED, *story.ARRIVALS, *story._STEPS} <= spelt
    assert spelt <= kinds.declared().keys()


def test_every_state_but_new_has_its_event():
    assert {state: kind.state for state, kind in BY_STATE.items()} == {
        state: state for state in State if state != State.NEW
    }


@pytest.mark.parametrize("kind", ["fix.landed", "fix.landde", EventKind("fix.landde")])
def test_only_a_declared_kind_can_be_logged(kind):
    with pytest.raises(TypeError, match="not a declared kind"):
        events.compose(COMMAND, kind)


def test_only_a_kind_declared_with_a_webhook_is_sent_to_one():
    with pytest.raises(ValueError, match="not declared with a webhook"):
        webhooks.publish(1, NOTE_INTERNAL, [{}], clock.now())


def test_an_event_of_a_retired_kind_is_still_shown_and_verified(deployment, monkeypatch):
    incident = build.incident(build.report(deployment))
    retired = EventKind("incident.retired", "Was told like this.")
    with monkeypatch.context() as earlier, transaction.atomic():
        earlier.setitem(kinds.declared(), retired, retired)
        events.record(COMMAND, retired, about=[incident])
    assert timeline(COMMAND, incident)[-1].sentence == "incident.retired"
    verify.verify()
