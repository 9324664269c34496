import pytest
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection, transaction

from core.actors import reporter
from core.log import proofs, tree, verify
from core.models import Checkpoint, Entry, Event, Node
from incidents.attachments import uploads
from incidents.models import Attachment
from incidents.triage import dialogue
from incidents.triage import services as triage
from tests import build
from tests.reporting import photo
from tests.tampering import behind_its_back

SECRET = "It told my employer about my diagnosis"


@pytest.fixture
def history(team, deployment):
    report = build.report(deployment, SECRET, email="ana@example.org")
    incident = build.incident(report)
    fix = build.fix(incident, actor=team)
    tree.seal()
    return {"report": report.pk, "incident": incident.pk, "fix": fix.pk}


@pytest.mark.parametrize("model", [Event, Entry, Node, Checkpoint])
def test_the_database_refuses_to_change_or_delete_the_log(history, model):
    for statement in ("DELETE FROM {}", "UPDATE {} SET id = id"):
        with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
            connection.cursor().execute(statement.format(model._meta.db_table))


LAST = "(SELECT MAX(id) FROM core_event)"
LANDED = "(SELECT id FROM core_event WHERE kind = 'fix.landed')"
COLUMNS = "kind, actor, claimed_at, recorded_at, data, mac"
REPLAY = [
    f"INSERT INTO core_event ({COLUMNS}) SELECT {COLUMNS} FROM core_event WHERE id = {LANDED}",
    "INSERT INTO core_entry (event_id, model, kind, record_id, digests) "
    f"SELECT {LAST}, model, kind, record_id, digests FROM core_entry "
    "WHERE event_id = (SELECT MIN(id) FROM core_event WHERE kind = 'fix.landed')",
    f"INSERT INTO core_unsealed SELECT {LAST}",
]
TAMPERING = {
    "replayed event": (REPLAY, "copy of an earlier one"),
    "reordered events": (
        [
            "CREATE TEMPORARY TABLE pair AS SELECT id, event_id FROM core_node "
            'WHERE level = 0 AND "index" IN (2, 3)',
            "UPDATE core_node SET event_id = NULL WHERE id IN (SELECT id FROM pair)",
            "UPDATE core_node SET event_id = (SELECT event_id FROM pair WHERE id <> core_node.id) "
            "WHERE id IN (SELECT id FROM pair)",
        ],
        "not what was sealed at place 2",
    ),
    "second entry behind a true one": (
        [
            "INSERT INTO core_entry (id, event_id, model, kind, record_id, digests) "
            "SELECT -id, event_id, model, kind, record_id, digests FROM core_entry "
            f"WHERE event_id = {LANDED}"
        ],
        "altered",
    ),
    "edited event": (["UPDATE core_event SET actor = 'x' WHERE kind = 'fix.landed'"], "altered"),
    "backdated event": (
        ["UPDATE core_event SET recorded_at = '2020-01-01 00:00:00' WHERE kind = 'fix.landed'"],
        "altered",
    ),
    "deleted event": (["DELETE FROM core_event WHERE kind = 'fix.recorded'"], "missing"),
    "renumbered event": (
        [
            f"UPDATE core_entry SET event_id = event_id + 500 WHERE event_id = {LAST}",
            f"UPDATE core_node SET event_id = event_id + 500 WHERE event_id = {LAST}",
            f"UPDATE core_event SET id = id + 500 WHERE id = {LAST}",
        ],
        "not what was sealed",
    ),
    "inserted event": (
        [
            "INSERT INTO core_event (kind, actor, claimed_at, recorded_at, data, mac) "
            "SELECT kind, actor, claimed_at, recorded_at, data, 'x' FROM core_event LIMIT 1"
        ],
        "altered",
    ),
    "entry of no event": (
        [
            "INSERT INTO core_entry (event_id, model, record_id, digests) "
            "SELECT 999999, 'incidents.fix', id, NULL FROM incidents_fix",
            "DELETE FROM incidents_fix",
        ],
        "Event 999999 is missing",
    ),
    "event queued twice": ([f"INSERT INTO core_unsealed SELECT {LAST}"], "a second place"),
    "renumbered checkpoint": (["UPDATE core_checkpoint SET size = 9999"], "Checkpoint 9999"),
    "emptied tree": (["DELETE FROM core_checkpoint", "DELETE FROM core_node"], "signed for"),
    "altered node": (["UPDATE core_node SET hash = 'aa' WHERE level = 2"], "node above"),
    "forged checkpoint": (["UPDATE core_checkpoint SET note = 'x' || note"], "cannot be trusted"),
    "cut tail": (
        [
            "DELETE FROM core_checkpoint",
            "DELETE FROM core_node WHERE id > (SELECT MIN(id) FROM core_node)",
            "DELETE FROM core_event WHERE id > (SELECT MIN(id) FROM core_event)",
        ],
        "were signed for",
    ),
    "hidden incident": (["UPDATE incidents_incident SET report_count = 0"], "its count differs"),
    "edited report": (["UPDATE incidents_report SET text = 'All fine'"], "its content differs"),
    "deleted report": (["DELETE FROM incidents_report"], "has been deleted"),
    "hidden report": (
        ["UPDATE incidents_report SET status = 'set_aside', incident_id = NULL"],
        "its placement differs",
    ),
    "moved fix date": (["UPDATE incidents_fix SET landed_at = '2020-01-01 00:00:00'"], "landing"),
    "changed state": (["UPDATE incidents_incident SET state = 'verified'"], "its state differs"),
    "changed release": (["UPDATE supplychain_release SET starts_on = '2020-01-01'"], "its dates"),
    "self-made operator": (["UPDATE core_user SET is_operator = TRUE"], "its roles differs"),
    "record with no event": (
        ["INSERT INTO core_organisation (salt, name, slug) VALUES ('s', 'Ghost', 'ghost')"],
        "no event created it",
    ),
}


@pytest.mark.tampers
@pytest.mark.parametrize("name", TAMPERING)
def test_tampering_is_caught_and_named(history, name):
    call_command("verify_log")
    statements, named = TAMPERING[name]
    behind_its_back(*statements)
    with pytest.raises(CommandError, match=named):
        call_command("verify_log")


@pytest.mark.tampers
def test_a_later_honest_change_does_not_bless_tampering(history, team, deployment):
    behind_its_back("UPDATE incidents_incident SET state = 'verified'")
    triage.triage(actor=team, incident=deployment.incidents.get(), severity=2)
    with pytest.raises(verify.Broken, match="its state differs"):
        verify.verify()


@pytest.mark.tampers
def test_an_event_is_guarded_before_it_is_sealed(deployment):
    behind_its_back("UPDATE core_event SET actor = 'user:9'")
    with pytest.raises(verify.Broken, match="altered"):
        verify.verify()


def test_events_hold_no_personal_text(history):
    stored = repr([*Event.objects.values(), *Entry.objects.values()])
    assert "report.received" in stored
    assert not any(word in stored for word in ("diagnosis", "employer", "example.org", "Mended"))


def test_sealing_reads_no_more_of_a_long_log_than_of_a_short_one(
    deployment, django_assert_max_num_queries
):
    for _ in range(40):
        build.report(deployment)
    tree.seal()
    build.report(deployment)
    with django_assert_max_num_queries(22) as queries:
        tree.seal()
    assert not any('FROM "core_event"' in q["sql"] and "WHERE" not in q["sql"] for q in queries)
    assert verify.verify().sealed == Event.objects.count()


@pytest.mark.tampers
def test_a_tree_that_was_emptied_and_sealed_again_does_not_replace_the_evidence(history):
    kept = tree.exported_checkpoint()
    spare = "(SELECT MAX(id) FROM core_event WHERE kind = 'evidence.weighed')"
    behind_its_back(
        "DELETE FROM core_node",
        "DELETE FROM core_checkpoint",
        f"DELETE FROM core_event WHERE id = {spare}",
        "INSERT INTO core_unsealed SELECT id FROM core_event",
    )
    for _ in ("before sealing", "after"):
        with pytest.raises(verify.Broken, match="were signed for"):
            verify.verify()
        tree.seal()
    assert tree.exported_checkpoint() == kept


def test_the_database_refuses_to_replace_an_event(history):
    if connection.vendor == "sqlite":
        statement = "INSERT OR REPLACE INTO core_event SELECT * FROM core_event"
    else:
        statement = "INSERT INTO core_event SELECT * FROM core_event ON CONFLICT (id) "
        statement += "DO UPDATE SET actor = 'x'"
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        connection.cursor().execute(statement)


@pytest.mark.tampers
@pytest.mark.parametrize("name", ["replayed event", "inserted event"])
def test_the_site_does_not_sign_a_forged_event_but_goes_on_with_the_rest(history, deployment, name):
    behind_its_back(*TAMPERING[name][0], f"DELETE FROM core_unsealed WHERE event_id = {LAST}")
    behind_its_back(f"INSERT INTO core_unsealed SELECT {LAST}")
    forged = Event.objects.last()
    build.report(deployment)
    tree.seal()
    assert list(Event.objects.filter(leaf=None)) == [forged]


@pytest.mark.tampers
def test_the_site_signs_nothing_on_top_of_an_altered_tree(history, deployment):
    signed = tree.latest_checkpoint()
    behind_its_back("UPDATE core_node SET hash = 'aa'")
    build.report(deployment)
    with pytest.raises(tree.Unsound):
        tree.seal()
    assert tree.latest_checkpoint() == signed


@pytest.mark.tampers
def test_an_uploaded_file_that_was_changed_or_removed_is_named(history):
    dialogue.add_to_report(
        actor=reporter(history["report"]), text="", files=uploads.clean([photo()])
    )
    verify.verify()
    path = Attachment.objects.get().path
    path.write_bytes(path.read_bytes() + b"x")
    with pytest.raises(verify.Broken, match=f"of report {history['report']} was altered"):
        verify.verify()
    path.unlink()
    with pytest.raises(verify.Broken, match="is missing"):
        verify.verify()


def test_proving_reads_a_few_nodes_and_no_event(history, django_assert_max_num_queries):
    size = tree.latest_checkpoint().size
    with django_assert_max_num_queries(2 * (size.bit_length() + 1)) as queries:
        proofs.inclusion(3, size)
        proofs.consistency(3, size)
    assert not any("core_event" in query["sql"] for query in queries)


@pytest.mark.tampers
def test_a_value_of_the_wrong_type_is_named_like_any_other(history):
    if connection.vendor == "sqlite":
        behind_its_back("UPDATE incidents_report SET text = x'00ff'")
    else:
        behind_its_back("UPDATE incidents_report SET gen_ai = '[1e400]'")
    with pytest.raises(verify.Broken, match="its content differs"):
        verify.verify()


def test_verifying_in_the_smallest_chunks_finds_the_same(history, deployment, monkeypatch):
    build.report(deployment)
    whole = verify.verify()
    monkeypatch.setattr(verify, "ROWS", 1)
    monkeypatch.setattr(verify, "RECORDS", 1)
    assert verify.verify() == whole and whole.sealed < whole.events == Event.objects.count()


def test_verify_log_warns_when_it_could_not_see_a_cut_tail(history, capsys):
    tree.export_path().unlink()
    call_command("verify_log")
    assert "a cut tail would not show" in capsys.readouterr().err
