"""What an organisation still owes, from every app."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Exists, OuterRef
from django.urls import reverse

from core.actors import Actor
from core.extensions import members
from core.models import Organisation
from core.rights import Right
from supplychain.duties import questions, selectors
from supplychain.duties.selectors import Owed, OwedSource
from supplychain.models import Deployment
from supplychain.models.duties import Assessment


def still_owed(viewer: Actor, organisation: Organisation) -> list[Owed]:
    """List what an organisation owes: by due date, then as a provider, then by deployment."""
    viewer.require(Right.READ, organisation.pk)
    sources = [_assessments, _disclosures, *(source.find for source in members(OwedSource))]
    found = [item for source in sources for item in source(viewer, organisation)]
    return sorted(
        found, key=lambda item: (not item.due_at, item.due_at, str(item.deployment or ""))
    )


def _assessments(viewer: Actor, organisation: Organisation) -> Iterator[Owed]:
    answered = Assessment.objects.filter(deployment=OuterRef("pk")).exclude(severity="")
    for deployment in organisation.deployments.filter(~Exists(answered)):
        url = reverse("tier_action", args=[deployment.slug, "assess"])
        yield Owed("Answer the four questions that set its risk tier", url, deployment)


def _disclosures(viewer: Actor, organisation: Organisation) -> Iterator[Owed]:
    missing: dict[questions.Subject, list[str]] = defaultdict(list)
    for subject, question, is_met in selectors.disclosure_duties(organisation):
        if not is_met and question:
            missing[subject].append(question.label.lower())
        elif not is_met and isinstance(subject, Deployment):
            url = reverse("base_rates_edit", args=[subject.slug])
            yield Owed("Enter the make-up of its users", url, subject)
    for subject, labels in missing.items():
        url, listed = questions.address(subject, "edit"), "; ".join(labels)
        if isinstance(subject, Deployment):
            yield Owed(f"Disclose: {listed}", url, subject)
        else:
            yield Owed(f"Disclose as a provider: {listed}", url)
