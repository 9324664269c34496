"""Catalogue entries, an application to rule on, a reply to a scorecard, and a frozen dataset."""

from datetime import datetime

from analytics.datasets.services import freeze
from analytics.researchers.services import apply
from analytics.scorecards.services import reply
from core.accounts.selectors import actor_for
from core.accounts.services import add_user
from core.actors import COMMAND
from core.models import User
from harmtrace.demo.catalogue import add_entries
from harmtrace.demo.scenes import ROLES
from harmtrace.demo.topics import Steps


def _apply() -> None:
    apply(
        actor=actor_for(add_user(actor=COMMAND, email="applicant@example.org")),
        affiliation="Wrenfield College, Department of Sociology",
        purpose="Whether screening products on one base model fail the same applicants. "
        "The department's staff page lists this address.",
    )


def _reply() -> None:
    owner = User.objects.get(email=ROLES["Deployer's trust team"])
    reply(
        actor=actor_for(owner),
        organisation=owner.memberships.get().organisation,
        text="We were too slow in the spring. A clinician now reads every grave report that day.",
        written_by="Head of trust and safety",
    )


def steps(start: datetime) -> Steps:
    return [(4, add_entries), (3, _apply), (2, _reply), (0.001, lambda: freeze(actor=COMMAND))]
