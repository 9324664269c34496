"""This topic's jobs, and how it shows in timelines, reporters' mail and what is owed."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from typing import Any

from core import erasure
from core.accounts.selectors import triagers
from core.actors import Actor
from core.jobs.queue import job, subscribe
from core.models import Organisation
from incidents.models.referrals import Cause, Referral, UpstreamFix
from incidents.referrals import selectors, services, upstream
from incidents.reports import updates
from incidents.triage import timeline
from supplychain.duties.selectors import Owed, owed_sources
from supplychain.models import AIModel


@job("follow_upstream", every=timedelta(minutes=30))  # a future release goes live with no event
def follow_upstream(key: str) -> None:
    upstream.follow_all()


@job("remind_providers", every=timedelta(hours=1))
def remind_providers(key: str) -> None:
    services.remind_overdue()


for kind in (
    "upstream_fix.announced",
    "upstream_fix.awaited",
    "release.recorded",
    "release.corrected",
    "release.amended",
    "deployment.described",
    "lineage.added",
    "link.removed",
):
    subscribe(kind, follow_upstream, lambda event: "")

for kind in ("referral.made", "referral.answered", "referral.ruled", "referral.fixed"):
    updates.KINDS[kind] = ("incident", "report_update")

erasure.may_quote(Referral, "note", "reason", "ruling", deployment="incident__deployment")
erasure.may_quote(
    UpstreamFix,
    "title",
    "description",
    page=lambda fix: erasure.Page(fix.get_absolute_url(), triagers(fix.fixed_model.provider)),
)

SENTENCES = {
    "referral.made": "Referred it to the provider of {model}, to answer by {due_on}.",
    "referral.answered": "The provider of {model} {answer} the referral. Cause: {cause}.",
    "referral.ruled": "Ruled on the referral about {model}. Cause: {cause}.",
    "referral.overdue": "The provider of {model} did not answer in time.",
    "referral.withdrawn": "Withdrew the referral about {model}.",
    "referral.exported": "Exported the referral about {model} as a document for its provider.",
    "referral.fixed": "The provider of {model} named its fix, in {fixed}.",
    "upstream_fix.awaited": "The provider's fix is to land once a release on {fixed} is live.",
    "fix.redated": "Moved the landing of fix {fix}, since its release was corrected.",
}


def _teller(sentence: str) -> Any:
    def tell(data: dict[str, Any]) -> str:
        keys = data.keys() & {"model", "fixed"}
        names = {key: AIModel.objects.filter(pk=data[key]).first() or "a model" for key in keys}
        cause = Cause(data["cause"]).label.lower() if "cause" in data else ""
        return sentence.format(**data | names | {"cause": cause})

    return tell


timeline.sentences.update({kind: _teller(sentence) for kind, sentence in SENTENCES.items()})


def _answers_owed(viewer: Actor, organisation: Organisation) -> Iterator[Owed]:
    waiting = selectors.referrals(viewer).filter(selectors.WAITING)
    for referral in waiting.filter(ai_model__provider=organisation):
        yield Owed(
            f"An answer to referral {referral.pk}, about {referral.ai_model}",
            referral.get_absolute_url(),
            due_at=datetime.combine(referral.due_on, time.max, UTC),
        )


owed_sources.append(_answers_owed)
