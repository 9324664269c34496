"""Telling reporters by mail that there is news. The mail itself says nothing of the report."""

from core.log import kinds
from core.models import Event
from incidents.models import Report
from incidents.reports import contacts
from incidents.states import State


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
    contacts.send_updates(reports, mail.template or "incidents/reports/mail/report_update.txt")
