import copy
import json
import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

import audit
from audit.bundles import selectors
from audit.offline import evidence, formats, verify
from core import clock, digests
from core.actors import COMMAND, reporter
from core.log import notes, tree
from incidents.fixes import services as fixes
from incidents.fixes import verdicts
from incidents.reporters import services as reporters
from incidents.triage import regrouping
from incidents.triage import services as triage
from tests import build
from tests.tampering import behind_its_back


@pytest.fixture
def incident(deployment, team):
    with build.days_ago(40):
        first = build.report(deployment, "Openwords", occurred_on=clock.today() - timedelta(days=2))
        masked = build.report(deployment, "Maskedwords, ring 07700 900222", masked_only=True)
        erased = build.report(deployment, "Erasedwords")
        made, twin = build.incident(first, erased), build.incident(masked)
    with build.days_ago(38):
        regrouping.merge(actor=team, target=made, incident_ids=[twin.pk])
    with build.days_ago(37):
        triage.triage(actor=team, incident=made, title="Titlewords")
    with build.days_ago(30):
        fix = build.fix(made, actor=team, landed=False)
    with build.days_ago(10):
        fixes.land_fix(actor=team, fix=fix, landed_at=clock.now() - timedelta(days=12))
    verdicts.answer_fix(actor=reporter(first.pk), worked=True)
    made.masked, made.erased, made.twin = masked, erased, twin
    reporters.erase_report(actor=reporter(erased.pk))
    return made


@pytest.fixture
def check(tmp_path, capsys):
    def run(content, key=None):
        path = tmp_path / "evidence"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        code = verify.main([str(path), "--key", key or tree.verifier_key()])
        return code, "".join(capsys.readouterr())

    return run


def day(days_ago):
    return str(clock.today() - timedelta(days=days_ago))


def row(story, step):
    [line] = [line for line in story.splitlines() if line.startswith(f"  {step}")]
    return line


def test_the_verifier_tells_the_story_with_no_django_and_no_data_folder(
    incident, auditor, browse, tmp_path
):
    path = tmp_path / "bundle.json"
    url = f"/audit/incidents/{incident.twin.pk}/evidence/bundle.json"  # a merged one leads on
    path.write_bytes(browse(auditor).get(url).getvalue())
    script = "import sys; sys.modules['django'] = None; from harmtrace.cli import main; main()"
    story = subprocess.run(
        [sys.executable, "-c", script, "verify_bundle", path, "--key", tree.verifier_key()],
        env=os.environ | {"HARMTRACE_DATA": str(tmp_path / "none")},
        cwd=Path(audit.__file__).parents[1],
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    assert f"Incident {incident.pk} of helper: verified, 3 reports".lower() in story.lower()
    assert row(story, "Reported").split()[1:3] == [day(42), day(40)]
    assert day(37) in row(story, "Acknowledged")
    fixed = row(story, "Fixed")
    assert fixed.index(day(22)) < fixed.index(day(10)) < fixed.index("BACKDATED by 12 days")
    assert "1 of 3 reporters confirmed" in row(story, "Verified")
    assert "cannot prove that nothing was left out" in story
    assert not (tmp_path / "none").exists()


def test_blanking_a_title_does_not_move_the_day_of_acknowledgement(
    deployment, team, auditor, check
):
    with build.days_ago(9):
        report = build.report(deployment, "It called me Zorblatt", hide=["Zorblatt"])
        incident = build.incident(report, build.report(deployment))
    with build.days_ago(7):
        triage.triage(actor=team, incident=incident, title="Zorblatt's case")
    reporters.erase_report(actor=reporter(report.pk))
    build.run_jobs()
    story = check(selectors.of_incident(auditor, incident, words=True))[1]
    assert "[…]'s case" in story and row(story, "Acknowledged").split()[1] == day(7)


def test_the_story_shows_a_landing_that_was_moved_back(deployment, auditor, check):
    incident = build.incident(build.report(deployment))
    fix, earlier = build.fix(incident), clock.now() - timedelta(days=30)
    fixes.redate_fix(actor=COMMAND, fix=fix, release=deployment.releases.get(), landed_at=earlier)
    story = check(selectors.of_incident(auditor, incident))[1]
    assert "BACKDATED by 30 days" in row(story, f"Fix {fix.pk} redated")


def test_a_grant_too_large_for_one_bundle_is_refused_with_the_limit(
    incident, grant, auditor, browse, monkeypatch
):
    monkeypatch.setattr(selectors, "MAX_REPORTS", 2)
    answer = browse(auditor).get(f"/api/v1/grants/{grant.pk}/bundle/")
    assert answer.status_code == 409 and "3 reports, and one bundle takes 2" in answer.text


def test_words_are_opened_only_on_request_and_never_a_masked_or_erased_reports(
    incident, auditor, check
):
    plain = json.dumps(selectors.of_incident(auditor, incident))
    assert "words" not in plain
    bundle = selectors.of_incident(auditor, incident, words=True)
    text, (code, story) = json.dumps(bundle), check(bundle)
    assert code == 0 and "Openwords" in story and "Titlewords" in story
    assert "Maskedwords" not in text and "Erasedwords" not in text
    for report in (incident.masked, incident.erased, build.fresh(incident.erased)):
        assert report.salt not in text
        assert digests.aspect_salt(report.salt, "content") not in text


def test_a_grants_bundle_holds_its_terms_and_nothing_of_other_deployments(
    incident, grant, auditor, browse, check
):
    other = build.report(build.deployment("rival", "Rival", "rival/tuned"))
    build.incident(other)
    quiet = build.incident(build.report(incident.deployment))
    content = browse(auditor).get(f"/api/v1/grants/{grant.pk}/bundle/?words=1").getvalue()
    found = evidence.check(content, tree.verifier_key())
    assert found.records[f"audit.grant:{grant.pk}"]["safe_harbour"] == grant.safe_harbour
    assert f'"incidents.report:{other.pk}"' not in content.decode()
    story = check(content)[1]
    assert story.count("\nIncident ") == 2
    assert (
        "Not shown to be: acknowledged, fixed, verified." in story.split(f"Incident {quiet.pk}")[1]
    )


def changes(value):
    """The value with one part changed, dropped or added, for each of its parts."""
    if isinstance(value, dict):
        yield value | {"added": 1}
        for key, item in value.items():
            yield {name: other for name, other in value.items() if name != key}
            yield from (value | {key: changed} for changed in changes(item))
    elif isinstance(value, list):
        yield [*value, *(value[:1] or [1])]
        for at, item in enumerate(value):
            yield value[:at] + value[at + 1 :]
            yield from ([*value[:at], changed, *value[at + 1 :]] for changed in changes(item))
    else:
        yield f"{value} " if isinstance(value, str) else 7 if value != 7 else 8


def test_any_change_to_any_part_of_a_bundle_fails(deployment, auditor):
    bundle = selectors.of_incident(auditor, build.incident(build.report(deployment)), words=True)
    key, tried = tree.verifier_key(), 0
    evidence.check(json.dumps(bundle).encode(), key)
    for changed in changes(bundle):
        tried += 1
        with pytest.raises(formats.Invalid):
            evidence.check(json.dumps(changed).encode(), key)
    assert tried > 200


def test_a_bundle_that_the_site_itself_falsified_and_sealed_fails(incident, auditor, check):
    bundle = selectors.of_incident(auditor, incident)
    del bundle["seal"]
    moved, redated = copy.deepcopy(bundle), copy.deepcopy(bundle)
    [landing] = [item for item in moved["openings"] if item["aspect"] == "landing"]
    landing["fields"]["landed_at"] = "2020-05-01T00:00:00.000000+00:00"
    redated["events"][-1]["leaf"]["recorded_at"] = "2020-05-01T00:00:00.000000+00:00"
    for body, named in [(moved, "differs from the log"), (redated, "is not in the signed log")]:
        code, said = check(formats.sealed(body, tree.sign))
        assert code == 1 and named in said and "Fixed" not in said


@pytest.mark.tampers
def test_a_state_that_was_changed_in_the_database_fails_offline(incident, auditor, check):
    behind_its_back("UPDATE incidents_incident SET state = 'triaged'")
    code, said = check(selectors.of_incident(auditor, incident))
    assert code == 1 and "'state'" in said


def test_a_bundle_survives_an_editor_but_not_another_key_or_a_wrong_file(
    incident, auditor, check, settings
):
    text = json.dumps(selectors.of_incident(auditor, incident), indent=4).replace("\n", "\r\n")
    assert [check(text.encode(codec))[0] for codec in ("utf-8-sig", "utf-16")] == [0, 0]
    twice = text.replace("{", '{"exported_by": "someone else",', 1).encode()
    for wrong in (b"", b"[]", b"\xff\x00", b"[" * 100_000, text[:-40].encode(), twice):
        code, said = check(wrong)
        assert code == 1 and "DOES NOT VERIFY" in said
    other = notes.verifier_key("log", notes.Ed25519PrivateKey.generate())
    assert "not signed by this key" in check(text.encode(), other)[1]


def test_a_name_cannot_forge_a_line_of_the_story(deployment, auditor, check):
    incident = build.incident(build.report(deployment))
    forged = "Done\n  Verified \x1b[2J"
    fixes.record_fix(actor=COMMAND, incidents=[incident], kind="prompt", description=forged)
    story = check(selectors.of_incident(auditor, incident))[1]
    assert "\n  Verified" not in story and "\x1b" not in story


def test_a_reporter_downloads_a_proof_at_once_that_checks_offline(deployment, client, api, check):
    build.report(deployment, "Otherwords")
    report = build.report(deployment, "It told me the wrong dose")
    client.post("/receipt/", {"receipt": report.receipt})
    url = f"/receipt/{report.pk}/report.tlog-proof"
    assert url in client.get(f"/receipt/{report.pk}/").text
    proof = client.get(url).getvalue()
    assert proof == api(receipt=report.receipt).get("/api/v1/receipt/proof/").getvalue()
    first, extra, index, *_ = proof.decode().split("\n")
    assert first == "c2sp.org/tlog-proof@v1"
    code, said = check(proof)
    assert code == 0 and "It told me the wrong dose" in said
    given = notes.decode(extra.removeprefix("extra "))
    assert list(json.loads(given)["leaf"]["records"]) == [f"incidents.report:{report.pk}"]
    reworded = "extra " + notes.encode(given.replace(b"wrong dose", b"right dose"))
    for old, new in [(extra, reworded), (index, "index 0")]:
        assert check(proof.replace(old.encode(), new.encode()))[0] == 1
