"""Mail about retention, and this app's text that may quote a report."""

from django.urls import reverse

from core.accounts.selectors import triagers
from core.erasure import Page, Quoting
from core.organisations.notices import Notice
from incidents.models import Contest, Fix, Incident, Message, Note, Publication, Remedy
from incidents.models.retention import Hold


def _answer_page(publication: Publication) -> Page | None:
    """Find the public page that shows a publication's answer, and who answers for it.

    An incident that was merged away keeps its page, which an undo brings back.
    """
    if not (incident := publication.incident_set.order_by("pk").first()):
        return None
    url = reverse("published_incident", args=[incident.pk])
    return Page(url, triagers(incident.deployment.deployer))


def _text_page(publication: Publication) -> Page | None:
    page = _answer_page(publication)
    return Page(page.url) if page and publication.by_operator else page


NOTICES = [
    Notice(
        "reports_expiring",
        "Reports that will soon be erased for their age",
        "incidents/retention/mail/reports_expiring.txt",
    ),
    Notice(
        "quote_flagged",
        "Public text of ours that repeats an erased report",
        "incidents/retention/mail/quote_flagged.txt",
    ),
]
QUOTING = [
    Quoting(Incident, ["title"], deployment="deployment"),
    Quoting(Note, ["text"], deployment="incident__deployment"),
    Quoting(Fix, ["description", "links"], deployment="deployment"),
    Quoting(Message, ["text", "masked_text"], deployment="report__deployment"),
    Quoting(Remedy, ["description"], deployment="report__deployment"),
    Quoting(Contest, ["ruling"], deployment="report__deployment"),
    Quoting(Publication, ["title", "summary"], deployment="incident__deployment", page=_text_page),
    Quoting(Publication, ["answer"], deployment="incident__deployment", page=_answer_page),
    # A publication that was replaced belongs to no incident.
    Quoting(Publication, ["title", "summary"], page=_text_page),
    Quoting(Publication, ["answer"], page=_answer_page),
    Quoting(Hold, ["reason"], deployment="report__deployment"),
    Quoting(Hold, ["reason"], deployment="incident__deployment"),
    Quoting(Hold, ["reason"], deployment="deployment"),
    Quoting(Hold, ["reason"]),
]
