"""The rules as they stand: those shipped in rules.toml, with the operator's edits."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from django.db import models, transaction
from django.template.defaultfilters import pluralize

from core.actors import Actor
from core.errors import Refused
from core.log import events
from core.models.audited import plain
from core.text import checked, column_limit
from incidents.fields import MAX_NOTE
from monitoring.deadlines import facts
from monitoring.deadlines.events import RULE_EDITED
from monitoring.models.deadlines import Clock, RuleEdit

MAX_HOURS = 10 * 366 * 24


class Start(models.TextChoices):
    AWARENESS = "awareness", "becoming aware"
    RISK = "risk", "discovering the risk"
    REPORT = "report", "the report before"
    RESOLUTION = "resolution", "resolution"


@dataclass(frozen=True)
class Rule:
    key: str
    name: str
    duty: str  # rules of one duty set limits for the same report, and the earliest counts
    recipient: str
    needs: Sequence[str]
    starts_on: date
    hours: int | None = None
    counted_from: str = Start.AWARENESS
    follows: str = ""  # the duty whose filing starts a repeating one
    later_for: Sequence[str] = ()
    later_start: date | None = None
    note: str = ""
    is_active: bool = True

    def applies(self, stated: Collection[str]) -> bool:
        """Whether a rule applies to the facts stated.

        In each group of facts that the rule names, at least one must be stated.
        """
        groups = filter(None, facts.by_group(self.needs).values())
        return self.is_active and all(any(fact in stated for fact in group) for group in groups)

    def start_for(self, stated: Collection[str]) -> date:
        """When a rule's clock starts.

        A party that states both a fact that puts it off and an alternative gets the earlier.
        """
        if self.later_start and any(fact in stated for fact in self.later_for):
            others = set(stated) - set(self.later_for)
            if not (set(self.later_for) & set(self.needs) and self.applies(others)):
                return self.later_start
        return self.starts_on

    @property
    def limit(self) -> str:
        if self.hours is None:
            return "Without delay; no number"
        days, rest = divmod(self.hours, 24)  # laws say 24 and 72 hours, but 2 days
        number, unit = (self.hours, "hour") if rest or days in (1, 3) else (days, "day")
        return f"{number} {unit}{pluralize(number)} from {Start(self.counted_from).label}"

    @property
    def conditions(self) -> list[tuple[str, list[str]]]:
        return facts.spelled(self.needs)

    @property
    def put_off_by(self) -> list[str]:
        return [facts.LABELS[fact] for fact in self.later_for]


@cache
def shipped() -> dict[str, Rule]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {key: Rule(key, **terms) for key, terms in listed.items()}


def edited(edit: RuleEdit) -> Rule:
    days = {name: edit.terms[name] for name in ("starts_on", "later_start")}
    return Rule(
        **edit.terms | {name: day and date.fromisoformat(day) for name, day in days.items()}
    )


def current() -> dict[str, Rule]:
    return shipped() | {edit.key: edited(edit) for edit in RuleEdit.objects.all()}


@transaction.atomic
def edit_rule(*, actor: Actor, key: str, terms: Mapping[str, Any], reason: str) -> Rule:
    """Add or replace a rule. Clocks that have started keep the terms that they started with."""
    actor.require_operator()
    rule = Rule(key, **terms)
    for name in "name", "recipient", "duty":  # each clock keeps a copy of these
        checked(getattr(rule, name), name, column_limit(Clock, name), required=True)
    checked(rule.note, "note", MAX_NOTE)
    if not facts.checked(rule.needs, "needs"):
        raise Refused("Tick at least one fact that the rule needs.", field="needs")
    if bool(facts.checked(rule.later_for, "later_for")) != bool(rule.later_start):
        raise Refused(
            "Give both a later start and whom it is for, or neither.", field="later_start"
        )
    others = {other.duty for other in current().values()} - {rule.duty}
    if rule.counted_from == Start.REPORT and rule.follows not in others:
        raise Refused(f"Name the duty it follows: {', '.join(sorted(others))}.", field="follows")
    reason = checked(reason, "reason", MAX_NOTE, required=True)
    edit = RuleEdit(key=key, terms=plain(asdict(rule)), reason=reason)
    data = {name: edit.terms[name] for name in ("hours", "starts_on", "later_start", "is_active")}
    events.save(actor, RULE_EDITED, edit, data=data)
    return rule
