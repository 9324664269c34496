"""The jobs of erasure and retention, and this app's text that may quote a report."""

from datetime import timedelta
from typing import Any

from django.urls import reverse

from core.accounts.selectors import triagers
from core.erasure import Page, may_quote
from core.jobs.queue import job, subscribe
from core.models import Job
from incidents.models import Contest, Fix, Incident, Message, Note, Publication, Remedy
from incidents.models.retention import Hold
from incidents.reports.erased import Cause
from incidents.retention import copies, expiry, flags, ledger, mending, services, shredding
from incidents.triage import timeline


@job("shred_file")
def shred_file(name: str) -> None:
    shredding.remove_file(name)


@job("find_copies", attempts=100)
def find_copies(owed: str) -> None:
    copies.search(int(owed))


@job("review_flags", every=timedelta(minutes=10))
def review_flags(key: str) -> None:
    flags.review()


@job("compact", queue="settling", attempts=100)
def compact(table: str) -> None:
    shredding.compact(table)


@job("empty_log")
def empty_log(key: str) -> None:
    shredding.empty_log()


@job("list_erasures", attempts=1000)
def list_erasures(key: str) -> None:
    ledger.write()


@job("erase_requested", every=timedelta(minutes=10))
def erase_requested(key: str) -> None:
    if _are_holds_whole():
        services.erase_requested()


@job("retention", every=timedelta(hours=6))
def retention(key: str) -> None:
    if _are_holds_whole():
        expiry.enforce()


def _are_holds_whole() -> bool:
    """After an upgrade, nothing is erased on schedule until the holds that were lost are back."""
    return not Job.objects.filter(kind="mend_holds").exists()


@job("mend_holds")
def mend_holds(key: str) -> None:
    mending.restore_holds()


@job("mend_erasures")
def mend_erasures(key: str) -> None:
    mending.finish_erasures()


def _answer_page(publication: Publication) -> Page | None:
    """An incident that was merged away keeps its page, which an undo brings back."""
    if not (incident := publication.incident_set.order_by("pk").first()):
        return None
    url = reverse("published_incident", args=[incident.pk])
    return Page(url, triagers(incident.deployment.deployer))


def _text_page(publication: Publication) -> Page | None:
    page = _answer_page(publication)
    return Page(page.url) if page and publication.by_operator else page


def _erased(data: dict[str, Any]) -> str:
    return f"Erased report {data['report']}: {Cause(data['cause']).label}. It still counts."


subscribe("hold.lifted", erase_requested, lambda event: "")
for edit in ("incident.published", "incident.unpublished", "publication.answered"):
    subscribe(edit, review_flags, lambda event: "")
timeline.sentences["report.erased"] = _erased
timeline.sentences["quote.blanked"] = "Blanked words that were copied from an erased report."
timeline.sentences["quote.flagged"] = "Flagged public text that repeats an erased report."
timeline.sentences["quote.kept"] = "Chose to keep public text that repeats an erased report."
timeline.inside_only |= {"quote.flagged", "quote.kept"}

may_quote(Incident, "title", deployment="deployment")
may_quote(Note, "text", deployment="incident__deployment")
may_quote(Fix, "description", "links", deployment="deployment")
may_quote(Message, "text", "masked_text", deployment="report__deployment")
may_quote(Remedy, "description", deployment="report__deployment")
may_quote(Contest, "ruling", deployment="report__deployment")
for lookup in ("incident__deployment", ""):  # one that was replaced belongs to no incident
    may_quote(Publication, "title", "summary", deployment=lookup, page=_text_page)
    may_quote(Publication, "answer", deployment=lookup, page=_answer_page)
for lookup in ("report__deployment", "incident__deployment", "deployment", ""):
    may_quote(Hold, "reason", deployment=lookup)
