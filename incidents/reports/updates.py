"""Telling reporters by mail that there is news. The mail itself says nothing of the report."""

from core.log import kinds
from core.models import Event
from incidents.models import Report
from incidents.reports import contacts
from incidents.states import State

# Kinds of event: whom they concern, and the mail that they get.
KINDS = {
    "fix.recorded": ("incident", "report_update"),
    "fix.landed": ("incident", "fix_question"),
    "fix.rolled_back": ("incident", "report_update"),
    "fix.withdrawn": ("incident", "report_update"),
    "incident.dismissed": ("incident", "report_update"),
    "incident.verified": ("incident", "report_update"),
    "incident.regressed": ("incident", "report_update"),
    "report.routed": ("report", "report_update"),
    "reporters.answered": ("report", "report_update"),
    "remedy.recorded": ("report", "report_update"),
    "remedy.corrected": ("report", "report_update"),
    "remedy.withdrawn": ("report", "report_update"),
    "contest.ruled": ("report", "report_update"),
    "correction.merge": ("report", "report_update"),
    "correction.move": ("report", "report_update"),
}


def is_news(kind: str) -> bool:
    return kinds.named(kind).mail is not None


def tell_reporters(event: Event) -> None:
    if (mail := kinds.named(event.kind).mail) is None:
        return
    ids = event.entries.filter(model=f"incidents.{mail.about}").values("record_id")
    field = "incident__in" if mail.about == "incident" else "pk__in"
    reports = Report.objects.filter(**{field: ids})
    if mail.only_if_decided:
        reports = reports.exclude(incident__state__in=[State.NEW, State.TRIAGED])
    contacts.send_updates(reports, mail.template)
