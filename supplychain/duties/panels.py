"""Tiers and disclosures on other topics' pages."""

from typing import Any

from core.actors import Actor
from core.models import Organisation
from core.rights import Right
from core.web.panels import panel
from supplychain.duties import disclosures, owed, selectors
from supplychain.models import AIModel, Deployment

Context = dict[str, Any] | None


def _summary(viewer: Actor, subject: Organisation | Deployment) -> dict[str, Any]:
    answers = disclosures.current(viewer, subject).answers
    missing = [answer.question.label for answer in answers if not answer.is_given]
    return {"subject": subject, "given": len(answers) - len(missing), "missing": missing}


@panel("deployment", "supplychain/duties/_deployment.html", order=10)
def on_deployment(viewer: Actor, deployment: Deployment) -> Context:
    return {"standing": selectors.standing(deployment), **_summary(viewer, deployment)}


@panel("profile", "supplychain/duties/_provider.html", order=10)
def on_profile(viewer: Actor, organisation: Organisation) -> Context:
    return _summary(viewer, organisation) if selectors.discloser(organisation.slug) else None


@panel("model", "supplychain/duties/_provider.html", order=80)
def on_model(viewer: Actor, model: AIModel) -> Context:
    return _summary(viewer, model.provider)


@panel("organisation", "supplychain/duties/_owed.html", order=10)
def on_organisation(viewer: Actor, organisation: Organisation) -> Context:
    if not viewer.may(Right.READ, organisation.pk):
        return None
    items = owed.still_owed(viewer, organisation)
    overdue = sum(item.is_overdue for item in items)
    return {"organisation": organisation, "count": len(items), "overdue": overdue}


@panel("inbox", "supplychain/duties/_lowered.html", order=70)
def in_inbox(viewer: Actor, record: None) -> Context:
    lowered = selectors.lately_lowered()[:20]
    return {"lowered": lowered} if lowered else None


@panel("story", "supplychain/duties/_story.html", order=20)
def on_story(viewer: Actor, report: Any) -> Context:
    if report.deployment is None:
        return None
    answers = disclosures.current(viewer, report.deployment).answers
    texts = {answer.question.name: answer.text for answer in answers}
    return {"deployment": report.deployment, "texts": texts}
