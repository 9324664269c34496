"""The answers that providers owe, mail about referrals, and their text that may quote a report."""

from collections.abc import Iterator
from datetime import UTC, datetime, time

from core.accounts.selectors import triagers
from core.actors import Actor
from core.erasure import Page, Quoting
from core.models import Organisation
from core.organisations.notices import Notice
from incidents.models.referrals import Referral, UpstreamFix
from incidents.referrals import selectors
from supplychain.duties.selectors import Owed, OwedSource


def _answers_owed(viewer: Actor, organisation: Organisation) -> Iterator[Owed]:
    waiting = selectors.referrals(viewer).filter(selectors.WAITING)
    for referral in waiting.filter(ai_model__provider=organisation):
        yield Owed(
            f"An answer to referral {referral.pk}, about {referral.ai_model}",
            referral.get_absolute_url(),
            due_at=datetime.combine(referral.due_on, time.max, UTC),
        )


def _page(fix: UpstreamFix) -> Page:
    return Page(fix.get_absolute_url(), triagers(fix.fixed_model.provider))


OWED = OwedSource(_answers_owed)
NOTICES = [
    Notice(
        "referral",
        "A referral to you as a provider, and one that becomes overdue",
        "incidents/referrals/mail/referral.txt",
    ),
    Notice(
        "referral_decided",
        "An answer to a referral, or a ruling on one",
        "incidents/referrals/mail/referral_decided.txt",
    ),
    Notice(
        "upstream_fix",
        "A provider's fix for a model that you run",
        "incidents/referrals/mail/upstream_fix.txt",
    ),
]
QUOTING = [
    Quoting(Referral, ["note", "reason", "ruling"], deployment="incident__deployment"),
    Quoting(UpstreamFix, ["title", "description"], page=_page),
]
