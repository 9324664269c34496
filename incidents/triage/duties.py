"""Where reports meet the duties of the supply chain, which cannot import this app."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Min
from django.template.defaultfilters import pluralize
from django.urls import reverse

from core.actors import Actor
from core.models import Organisation
from core.web.panels import panel
from incidents import attributes
from incidents.engine.text.masking import mask_public
from incidents.models import Incident
from incidents.reports import access
from incidents.triage import citations, queues
from supplychain.duties import questions
from supplychain.duties import selectors as duties
from supplychain.standards import proposals
from supplychain.standards import selectors as standards


def unanswered(viewer: Actor, organisation: Organisation) -> Iterator[duties.Owed]:
    own = access.live_incidents(viewer).filter(deployment__deployer=organisation)
    waiting = queues.with_due_dates(own).filter(queues.UNANSWERED).order_by()
    counts = waiting.values_list("deployment").annotate(Count("pk"), first=Min("answer_due_at"))
    deployments = organisation.deployments.in_bulk()
    for pk, count, due_at in counts:
        what = f"Answer {count:,} incident{pluralize(count)} (new, or with a failed fix)"
        url = f"{reverse('queue')}?view=unanswered&deployment={deployments[pk].slug}"
        yield duties.Owed(what, url, deployments[pk], due_at)


@panel("incident.aside", "supplychain/standards/_incident.html", order=20)
def on_incident(viewer: Actor, incident: Incident) -> dict[str, Any]:
    dated = queues.with_due_dates(Incident.objects.filter(pk=incident.pk))
    return {
        "deployment": incident.deployment,
        "tier": duties.tier_of(incident.deployment),
        "due": dated.values("answer_due_at", "is_overdue").get(),
        "standard": standards.in_force(incident.deployment),
        "decision": citations.last_decision(incident),
    }


questions.groups.update(attributes.QUESTIONS)
proposals.maskers.append(mask_public)
duties.owed_sources.append(unanswered)
