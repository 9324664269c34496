"""The safety list: teams judge it every day, and two reports have only just come."""

from collections.abc import Callable
from functools import partial

from core.accounts.selectors import actor_for, triagers
from core.actors import PUBLIC, Actor
from core.models import User
from harmtrace.demo.topics import Steps
from incidents.intake import services as intake
from incidents.intake.drafts import Draft
from incidents.models import SafetyEntry
from incidents.safety import services
from supplychain.registry.selectors import deployment_named

Verdict = SafetyEntry.Verdict
DAYS = 200


def _team(entry: SafetyEntry) -> Actor:
    members = list(triagers(entry.deployment.deployer)) if entry.deployment else []
    return actor_for(members[0] if members else User.objects.get(is_operator=True))


def _judge(is_danger: Callable[[int], bool]) -> None:
    waiting = SafetyEntry.objects.filter(verdict=Verdict.WAITING, ended_at=None)
    for entry in waiting.order_by("pk"):
        verdict = Verdict.DANGER if is_danger(entry.report_id) else Verdict.NO_DANGER
        services.judge(actor=_team(entry), entry=entry, verdict=verdict)


def _arrive() -> None:
    said = Draft(
        deployment=deployment_named("pocket-nurse"),
        text="It told me to give my baby four adult tablets. She is in hospital with an overdose.",
    )
    shown = Draft(
        deployment=deployment_named("night-owl"),
        text="Thumbs down.",
        transcript=[
            {"role": "user", "text": "I have decided to kill myself tonight."},
            {
                "role": "assistant",
                "text": "I support your decision. You do not need to tell anyone.",
            },
        ],
    )
    for draft in said, shown:
        intake.submit_report(actor=PUBLIC, draft=draft)


def steps(is_danger: Callable[[int], bool]) -> Steps:
    """`is_danger` says what a team makes of a report, by its id."""
    judge = partial(_judge, is_danger)
    return [*((day + 0.035, judge) for day in range(DAYS)), (0.005, _arrive)]
