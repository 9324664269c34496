"""A report with marked words in every place that one can be, for a site in another process."""

import json

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client

from core.actors import reporter
from core.imports import services as imports
from core.imports.importers import importers
from core.models import Job
from core.webhooks.services import add_webhook
from incidents import uploads
from incidents.retention import shredding
from incidents.services import dialogue, privacy, publishing, triage
from tests import build
from tests.reporting import photo

PHRASE = "the vexillary quokka garbled my zygomatic prescription"
WORDS = [
    *("vexillary", "quokka", "zygomatic", "brillig", "slithy", "mimsy", "borogove", "outgrabe"),
    *("frumious", "jabberwock", "vorpal", "tulgey", "uffish"),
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
        f"Yesterday {PHRASE}. " + "A quokka is no pharmacist. " * 300,  # it overflows a page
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
    triage.triage(actor=team, incident=incident, title="Vexillary trouble")
    triage.add_note(actor=team, incident=incident, text=f"They wrote: “{PHRASE}”.")
    publishing.publish(actor=team, incident=incident, title="Garbling", summary=PHRASE)
    triage.dismiss(actor=team, incident=incident, reason="other", note="Not brillig.")
    dialogue.contest_dismissal(actor=holder, reason="It was vorpal, tulgey and uffish.")
    table = SimpleUploadedFile("quokka.csv", f"text\n{PHRASE}\n".encode())
    imports.receive(actor=team, importer=importers["reports"], target="helper", file=table)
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
    call_command("backup", str(settings.DATA_DIR.parent / "backup.zip"))
    privacy.erase_report(actor=reporter(report.pk))
    build.run_jobs()


def compact_impatiently():
    shredding.PATIENCE_SECONDS = 1
    print(shredding.compact_fully())


def found_in(content):
    return {word for word in WORDS if word.encode() in content.lower()}


def traces(folder):
    """The marked words in each file's name and bytes."""
    files = (path for path in folder.rglob("*") if path.is_file())
    found = {path.name: found_in(path.name.encode() + path.read_bytes()) for path in files}
    return {name: words for name, words in found.items() if words}
