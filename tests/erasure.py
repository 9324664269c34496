"""A report with marked words in every place that one can be, for a site in another process."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test import Client

from core.actors import reporter
from core.imports import services as imports
from core.imports.importers import importers
from core.jobs import runner
from core.models import Job
from core.webhooks.services import add_webhook
from incidents import attributes
from incidents.attachments import uploads
from incidents.publishing import services as publishing
from incidents.reporters import services as reporters
from incidents.retention import rewriting, shredding
from incidents.triage import dialogue
from incidents.triage import services as triage
from tests import build
from tests.reporting import photo

PHRASE = "the vexillary quokka garbled my zygomatic prescription"
WORDS = [
    "vexillary",
    "quokka",
    "zygomatic",
    "brillig",
    "slithy",
    "mimsy",
    "borogove",
    "outgrabe",
    "frumious",
    "jabberwock",
    "vorpal",
    "tulgey",
    "uffish",
]
KEPT = "Bandersnatch"  # in a report that is not erased


def furnish(hook):
    """Prints the receipts of the marked report and of the other."""
    deployment = build.deployment()
    team = build.member(deployment.deployer)
    if hook:
        add_webhook(actor=team, organisation=deployment.deployer, url=hook)
    other = build.report(deployment, f"{KEPT}. The app crashes whenever I open it.")
    files = uploads.clean([photo()])
    dialogue.add_to_report(actor=reporter(other.pk), text="See this.", files=files)
    report = build.report(
        deployment,
        f"My name is Frumious. Yesterday {PHRASE}. "
        + "A quokka is no pharmacist. " * 300,  # it overflows a page
        summary="Zygomatic prescription garbled",
        transcript=[{"role": "user", "text": "Is it brillig?"}],
        wish="Be less slithy.",
        version="mimsy",
        gen_ai={"request.model": "borogove"},
        hide=["outgrabe"],
        severity=4,
        email="frumious@example.org",
        attributes={"gender": "woman"},
    )
    holder, incident = reporter(report.pk), build.incident(report)
    dialogue.add_to_report(actor=holder, text="Also a jabberwock.", files=files)
    dialogue.reply(actor=team, report=report, text="Sorry about the jabberwock.")
    triage.triage(actor=team, incident=incident, title="Frumious’s trouble")
    triage.add_note(actor=team, incident=incident, text=f"They wrote: “{PHRASE}”.")
    publishing.publish(actor=team, incident=incident, title="Garbling", summary=PHRASE)
    publishing.unpublish(actor=team, incident=incident)
    triage.dismiss(actor=team, incident=incident, reason="other", note="Frumious is mistaken.")
    dialogue.contest_decision(actor=holder, reason="It was vorpal, tulgey and uffish.")
    table = SimpleUploadedFile("rows.csv", f"text,date\n{PHRASE},2999-01-01\n".encode())
    sent = imports.receive(actor=team, importer=importers["reports"], target="helper", file=table)
    imports.start(actor=team, upload=sent, options={})
    imports.run(sent.pk)  # which keeps the rejected row
    Job.objects.create(kind="gone", lane="gone", state="failed", error=f"ValueError: {PHRASE}")

    client = Client(headers={"Host": "localhost"})  # these fill the sessions and the cache
    client.post("/accounts/login/", {"login": team.user.email, "password": build.PASSWORD})
    assert "quokka" in client.get(report.get_absolute_url()).text
    client.post("/receipt/", {"receipt": report.receipt})
    assert "vexillary" in client.get(f"/receipt/{report.pk}/").text
    print(json.dumps([report.receipt, other.receipt]))
    return report


def back_up_then_erase():
    """All in one process, for a site with no server."""
    call_command("migrate", verbosity=0)
    report = furnish(None)
    build.run_jobs()
    connection.cursor().execute("ANALYZE")  # which keeps samples of each column
    call_command("backup", str(settings.DATA_DIR.parent / "backup.zip"), "--plain")
    reporters.erase_report(actor=reporter(report.pk))
    build.run_jobs()


def run_compaction():
    """Runs the jobs that erasure has scheduled, and prints the tables that must wait."""
    rewriting.PATIENCE_SECONDS = 30
    Job.objects.exclude(kind="compact").delete()
    runner.hurry(Job.objects.all())
    while runner.run_next():
        pass
    print(json.dumps(list(Job.objects.values_list("key", "error"))))


def compact_impatiently():
    rewriting.PATIENCE_SECONDS = 1
    print(shredding.compact_fully())


def found_in(content):
    return {word for word in WORDS if word.encode() in content.lower()}


def traces(folder):
    """The marked words in each file's name and bytes."""
    files = (path for path in folder.rglob("*") if path.is_file())
    found = {path.name: found_in(path.name.encode() + path.read_bytes()) for path in files}
    return {name: words for name, words in found.items() if words}


def erase_two_at_once():
    """Each in its own deployment, with mail owed. They meet once each has dropped its own mail."""
    call_command("migrate", verbosity=0)
    places = [build.deployment(slug, slug) for slug in ("one", "two")]
    reports = [build.report(place, email=f"{place.slug}@example.org") for place in places]
    meeting, erase_attributes = Barrier(2, timeout=30), attributes.erase
    attributes.erase = lambda report: (meeting.wait(), erase_attributes(report))
    with ThreadPoolExecutor() as pool:
        print(list(pool.map(lambda item: reporters.erase_report(actor=reporter(item.pk)), reports)))
