"""The jobs of erasure and retention, and this app's text that may quote a report."""

from datetime import timedelta
from typing import Any

from core.erasure import may_quote
from core.jobs.queue import job, subscribe
from incidents.models import Contest, Fix, Incident, Message, Note, Publication, Remedy
from incidents.models.retention import Hold
from incidents.retention import expiry, ledger, mending, services, shredding
from incidents.retention.erasing import Cause
from incidents.selectors import timeline


@job("shred_file")
def shred_file(name: str) -> None:
    shredding.remove_file(name)


@job("shred_upload")
def shred_upload(upload: str) -> None:
    shredding.remove_upload(int(upload))


@job("compact")
def compact(key: str) -> None:
    shredding.compact()


@job("empty_log")
def empty_log(key: str) -> None:
    shredding.empty_log()


@job("list_erasures", attempts=1000)
def list_erasures(key: str) -> None:
    ledger.write()


@job("erase_requested", every=timedelta(minutes=10))
def erase_requested(key: str) -> None:
    services.erase_requested()


@job("retention", every=timedelta(hours=6))
def retention(key: str) -> None:
    expiry.enforce()


@job("mend_holds")
def mend_holds(key: str) -> None:
    mending.restore_holds()


def _erased(data: dict[str, Any]) -> str:
    return f"Erased report {data['report']}: {Cause(data['cause']).label}. It still counts."


subscribe("hold.lifted", erase_requested, lambda event: "")
timeline.sentences["report.erased"] = _erased
timeline.sentences["quote.blanked"] = "Blanked words that were copied from an erased report."

may_quote(Incident, "title", deployment="deployment")
may_quote(Note, "text", deployment="incident__deployment")
may_quote(Fix, "description", "links", deployment="deployment")
may_quote(Message, "text", "masked_text", deployment="report__deployment")
may_quote(Remedy, "description", deployment="report__deployment")
may_quote(Contest, "ruling", deployment="report__deployment")
for lookup in ("incident__deployment", ""):  # one that was replaced belongs to no incident
    may_quote(Publication, "title", "summary", "answer", deployment=lookup)
for lookup in ("report__deployment", "incident__deployment", "deployment", ""):
    may_quote(Hold, "reason", deployment=lookup)
