"""Tiers, disclosures and standards of harm, from `duties.toml`."""

import tomllib
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from core.accounts.selectors import actor_for, organisation_named, triagers
from core.actors import Actor
from core.models import Organisation, User
from harmtrace.demo.topics import Steps
from supplychain.duties import services as duties
from supplychain.models.standards import Proposal
from supplychain.registry.selectors import deployment_named
from supplychain.standards import proposals
from supplychain.standards.services import state_standard

SERVICES: dict[str, Any] = {
    "assessments": duties.assess,
    "base_rates": duties.enter_base_rates,
    "standards": state_standard,
}


def _team(organisation: Organisation) -> Actor:
    return actor_for(triagers(organisation).exclude(memberships__role="triager")[0])


def _operator() -> Actor:
    return actor_for(User.objects.get(is_operator=True))


def _act(service: Any, deployment: str, **given: Any) -> None:
    found = deployment_named(deployment)
    service(actor=_team(found.deployer), deployment=found, **given)


def _overrule(deployment: str, **given: Any) -> None:
    duties.overrule(actor=_operator(), deployment=deployment_named(deployment), **given)


def _disclose(deployment: str = "", provider: str = "", **given: Any) -> None:
    subject: Any = deployment_named(deployment) if deployment else organisation_named(provider)
    author = subject.deployer if deployment else subject
    duties.disclose(actor=_team(author), subject=subject, **given)


def _proposal(days_ago: float, story: dict[str, Any]) -> Steps:
    answer, ruling = story.pop("answer", None), story.pop("ruling", None)
    made: list[Proposal] = []

    def propose() -> None:
        story["deployment"] = deployment_named(story["deployment"])
        made.append(proposals.propose(**story)[0])

    def publish() -> None:
        proposals.publish(actor=_operator(), proposal=made[0])

    def reply() -> None:
        proposals.answer(actor=_team(made[0].deployment.deployer), proposal=made[0], **answer)

    def rule() -> None:
        proposals.rule(actor=_operator(), proposal=made[0], **ruling)

    later = [(1, publish), (9, answer and reply), (16, ruling and rule)]
    due = [(days_ago - after, step) for after, step in later if step and after < days_ago]
    return [(days_ago, propose), *due]


def steps(start: datetime) -> Steps:
    sample = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    plays: dict[str, Any] = {name: partial(_act, service) for name, service in SERVICES.items()}
    plays |= {"rulings": _overrule, "disclosures": _disclose}
    found: Steps = [
        (item.pop("days_ago"), partial(play, **item))
        for name, play in plays.items()
        for item in sample[name]
    ]
    for story in sample["proposals"]:
        found += _proposal(story.pop("days_ago"), story)
    return found
