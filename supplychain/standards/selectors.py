"""Reading standards, which are public, and proposals, whose words are public once screened."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Case, Count, F, Q, QuerySet, TextField, Value, When
from django.urls import reverse

from core import clock
from core.actors import Actor
from core.models import Organisation
from supplychain.duties.selectors import Owed
from supplychain.models import Deployment
from supplychain.models.standards import Proposal, Standard

WAITING = Q(published_at=None, removal="")
UNANSWERED = Q(published_at__isnull=False, removal="", answered_at=None, ruled_at=None)


def in_force(deployment: Deployment) -> Standard | None:
    return deployment.standards.last()


def version_in_force(deployment: Deployment) -> int | None:
    standard = in_force(deployment)
    return standard.version if standard else None


def proposals(viewer: Actor) -> QuerySet[Proposal]:
    """List the proposals, with their words as the viewer may see them.

    Anyone may know that a proposal exists. Show its words by `shown_wording` and `shown_reason`,
    which are empty until it is published, to all but the operator.
    """
    is_open = Q(pk__isnull=False) if viewer.is_operator else Q(published_at__isnull=False)
    words = {
        f"shown_{name}": Case(
            When(is_open, then=F(name)), default=Value(""), output_field=TextField()
        )
        for name in Proposal.aspects["text"]
    }
    found = Proposal.objects.select_related("deployment__deployer", "standard", "result")
    return found.annotate(**words).order_by("-pk")


def unpublished(deployment: Deployment) -> dict[str, int]:
    """Count waiting and withheld proposals, so that the operator cannot hide any unseen."""
    return deployment.proposals.filter(published_at=None).aggregate(
        waiting=Count("pk", filter=WAITING),
        withheld=Count("pk", filter=~Q(removal__in=["", Proposal.Removal.WITHDRAWN])),
    )


def for_the_operator(viewer: Actor) -> dict[str, QuerySet[Proposal]]:
    viewer.require_operator()
    found, since = proposals(viewer), clock.now() - timedelta(days=Proposal.ANSWER_DAYS)
    is_late = Q(published_at__lt=since) | Q(deployment__deployer__memberships=None)
    is_declined = Q(accepted=False, answered_at__gt=since, ruled_at=None, removal="")
    return {
        "to_screen": found.filter(WAITING).reverse(),
        "to_rule": found.filter((UNANSWERED & is_late) | is_declined).distinct().reverse(),
    }


def owed(viewer: Actor, organisation: Organisation) -> Iterator[Owed]:
    for deployment in organisation.deployments.filter(standards=None):
        url = reverse("standard_edit", args=[deployment.slug])
        yield Owed("State whom it affects, and what counts as harm", url, deployment)
    for item in proposals(viewer).filter(UNANSWERED, deployment__deployer=organisation):
        what = f"Answer proposal {item.pk} on its standard of harm"
        yield Owed(what, item.get_absolute_url(), item.deployment, item.due_at)
