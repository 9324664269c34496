"""The answers that a team owes, and its former text, which may quote a report."""

from collections.abc import Iterator

from django.db.models import Count, Min
from django.template.defaultfilters import pluralize
from django.urls import reverse

from core.actors import Actor
from core.erasure import Quoting
from core.models import Organisation
from incidents.models.dialogue import FormerText
from incidents.reports import access
from incidents.triage import queues
from supplychain.duties.selectors import Owed, OwedSource


def _unanswered(viewer: Actor, organisation: Organisation) -> Iterator[Owed]:
    own = access.live_incidents(viewer).filter(deployment__deployer=organisation)
    waiting = queues.with_due_dates(own).filter(queues.UNANSWERED).order_by()
    counts = waiting.values_list("deployment").annotate(Count("pk"), first=Min("answer_due_at"))
    deployments = organisation.deployments.in_bulk()
    for pk, count, due_at in counts:
        what = f"Answer {count:,} incident{pluralize(count)} (new, or with a failed fix)"
        url = f"{reverse('queue')}?view=unanswered&deployment={deployments[pk].slug}"
        yield Owed(what, url, deployments[pk], due_at)


OWED = OwedSource(_unanswered)
QUOTING = Quoting(FormerText, ["text"], deployment="deployment")
