"""The forms of a serious incident, and of the rules."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.urls import reverse

from core import clock
from core.errors import Conflict
from core.text import column_limit
from core.web.actions import Action
from core.web.forms import Day, Text
from monitoring.deadlines import facts, rules, selectors, services
from monitoring.deadlines.oecd import NO_ADVICE
from monitoring.models.deadlines import RuleEdit

MINUTE = "%Y-%m-%dT%H:%M"


class Moment(forms.DateTimeField):
    def __init__(self, label: str, **kwargs: Any) -> None:
        widget = forms.DateTimeInput({"type": "datetime-local"}, format=MINUTE)
        super().__init__(label=f"{label} (UTC)", widget=widget, **kwargs)


class Ticks(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, group: str, **kwargs: Any) -> None:
        defaults: dict[str, Any] = {"label": facts.QUESTIONS[group], "required": False}
        super().__init__(choices=list(facts.GROUPS[group].items()), **defaults | kwargs)


class Facts(Action):
    harm = Ticks("harm", required=True, error_messages={"required": "Tick at least one."})
    place = Ticks("place")
    system = Ticks("system", help_text="Tick none if it is not high-risk.")
    standing = Ticks("standing", help_text="Whoever built the product is often its provider too.")

    def ticked(self) -> list[str]:
        return [fact for group in facts.GROUPS for fact in self.cleaned_data.pop(group)]


class Statement(Facts):
    aware_at = Moment("When this party became aware", help_text="The clocks run from here.")
    risk_known_at = Moment(
        "When it discovered an imminent risk",
        help_text="Only if there is one, and that was at another time.",
        required=False,
    )


class Mark(Statement):
    title = "Mark as serious"
    button = "Start the clocks"
    explanation = f"What you state here chooses the reporting rules that apply. {NO_ADVICE}"
    tell: Any = forms.ModelMultipleChoiceField(
        None,
        label="Tell these providers now",
        help_text="Their own clocks start. They learn the product and these facts, and no report.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def prepare(self) -> None:
        self.party = selectors.may_mark_for(self.actor, self.target)[0]
        is_deployer = self.party == self.target.deployment.deployer
        standing = selectors.lasting_facts(self.party) | ({"deployer"} if is_deployer else set())
        self.initial = {"aware_at": clock.now(), "standing": list(standing)}
        if is_deployer and (untold := selectors.untold(self.target)):
            tell: Any = self.fields["tell"]
            tell.queryset = self.initial["tell"] = untold
        else:
            del self.fields["tell"]

    def perform(self) -> str:
        stated = self.ticked()
        return services.mark_serious(
            actor=self.actor,
            incident=self.target,
            organisation=self.party,
            facts=stated,
            **self.cleaned_data,
        ).get_absolute_url()


class Restate(Statement):
    title = "Correct the facts"
    button = "Save and count again"
    explanation = "The clocks are counted again by today's rules. The old ones stay on show."
    is_edit = True
    reason = Text(label="Why", help_text="Needed if a clock ends or is put off.", required=False)

    def prepare(self) -> None:
        mark = self.target
        times = {"aware_at": mark.aware_at, "risk_known_at": mark.risk_known_at}
        self.initial = {**facts.by_group(mark.facts), **times}

    def perform(self) -> None:
        stated = self.ticked()
        # Only what was edited: the form drops a time's seconds, which is no correction.
        services.restate(actor=self.actor, mark=self.target, facts=stated, **self.edited)


class Tell(Action):
    title = "Tell a provider"
    button = "Tell them"
    explanation = "Its own clocks start. It learns the product and the facts, and no report."
    done = "The provider has been told."
    provider: Any = forms.ModelChoiceField(None, widget=forms.RadioSelect)
    standing = Ticks("standing", label="What you know of it", help_text="It can correct this.")

    def prepare(self) -> None:
        provider: Any = self.fields["provider"]
        provider.queryset = selectors.untold(self.target.incident.current())

    def perform(self) -> None:
        services.tell_provider(actor=self.actor, mark=self.target, **self.cleaned_data)


class File(Action):
    title = "Record a filing"
    button = "Record it"
    explanation = "This site sends nothing to an authority. It keeps your time beside its own."
    done = "The filing is recorded."
    clock: Any = forms.ModelChoiceField(None, label="Which report", widget=forms.RadioSelect)
    filed_at = Moment("When it was filed", initial=lambda: clock.now())
    reference = forms.CharField(label="The recipient's reference, if any", required=False)

    def prepare(self) -> None:
        which: Any = self.fields["clock"]
        which.queryset = self.target.clocks.filter(filed_at=None, stopped_at=None)

    def perform(self) -> None:
        item = self.cleaned_data.pop("clock")
        services.record_filing(actor=self.actor, item=item, **self.cleaned_data)


class Resolve(Action):
    title = "Record its resolution"
    button = "Save"
    explanation = "This ends the four-weekly reports, and starts the clock of the final one."
    resolved_at = Moment(
        "When corrective measures were adopted",
        help_text="Empty it if the incident is not resolved after all.",
        required=False,
    )
    reason = Text(label="Why this changes", required=False)

    def prepare(self) -> None:
        self.initial = {"resolved_at": self.target.resolved_at or clock.now()}
        if not self.target.resolved_at:
            del self.fields["reason"]
            self.fields["resolved_at"].required, self.fields["resolved_at"].help_text = True, ""

    def premise(self) -> object:
        return self.target.resolved_at

    def perform(self) -> None:
        services.resolve(actor=self.actor, mark=self.target, **self.cleaned_data)


class Withdraw(Action):
    title = "Withdraw “serious”"
    button = "Withdraw it"
    explanation = "This party's clocks stop. The mark, your reason and any miss stay on show."
    is_grave = True
    reason = Text(label="Why it is not serious after all")

    def perform(self) -> None:
        services.withdraw(actor=self.actor, mark=self.target, **self.cleaned_data)


ACTIONS: dict[str, type[Action]] = {
    "restate": Restate,
    "tell": Tell,
    "file": File,
    "resolve": Resolve,
    "withdraw": Withdraw,
}


class FilingAction(Action):
    """The base of forms that act on one clock's filing."""

    def premise(self) -> object:
        return self.target.filed_at, self.target.filing_recorded_at


class CorrectFiling(FilingAction):
    title = "Correct the filing"
    button = "Save the correction"
    explanation = "What was recorded before stays on show, with your reason."
    done = "The filing is corrected."
    is_edit = True
    filed_at = Moment("When it was filed")
    reference = forms.CharField(label="The recipient's reference, if any", required=False)
    reason = Text(label="What was wrong?")

    def prepare(self) -> None:
        self.initial = {"filed_at": self.target.filed_at, "reference": self.target.reference}

    def perform(self) -> None:
        services.correct_filing(actor=self.actor, item=self.target, **self.edited)


class WithdrawFiling(FilingAction):
    title = "Withdraw the filing"
    button = "Withdraw it"
    explanation = (
        "Use this if the report was not filed after all. Its clock runs again, to the deadline "
        "that it had. What was recorded stays on show, with your reason."
    )
    done = "The filing is withdrawn."
    is_grave = True
    reason = Text(label="What was wrong?")

    def perform(self) -> None:
        services.withdraw_filing(actor=self.actor, item=self.target, **self.cleaned_data)


FILING_ACTIONS: dict[str, type[Action]] = {"correct": CorrectFiling, "withdraw": WithdrawFiling}


class EditRule(Facts):
    """Edit a reporting rule, or add one if the target is None."""

    title = "Edit a rule"
    button = "Save the rule"
    explanation = (
        "It applies where a party states at least one ticked fact of each group that has a tick. "
        "Clocks that have started keep their deadlines."
    )
    done = "The rule is saved. Clocks that have started are unchanged."
    harm = Ticks("harm")
    system = Ticks("system")
    standing = Ticks("standing")
    key = forms.SlugField(
        max_length=column_limit(RuleEdit, "key"),
        help_text="A short name for the API, such as uk-report.",
    )
    name = forms.CharField()
    is_active = forms.BooleanField(label="Use this rule", required=False, initial=True)
    starts_on = Day(label="Applies from")
    hours = forms.IntegerField(
        label="Limit, in hours",
        help_text="15 days are 360. Leave empty if the law gives no number.",
        min_value=1,
        max_value=rules.MAX_HOURS,
        required=False,
    )
    counted_from = forms.ChoiceField(choices=rules.Start.choices)
    recipient = forms.CharField(label="Who gets the report")
    note = Text(required=False, rows=2)
    duty = forms.SlugField(help_text="Rules of one duty share a clock, with the earliest limit.")
    follows = forms.SlugField(
        help_text="If counted from the report before: the duty that starts the series.",
        required=False,
    )
    later_start = Day(label="Applies only from", required=False)
    later_for = forms.MultipleChoiceField(
        label="That later date is for",
        choices=[*facts.GROUPS["system"].items(), *facts.GROUPS["standing"].items()],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    reason = Text(label="Reason or source for this change", rows=2)
    field_order = ["key", "name", "is_active", "starts_on", "hours", "counted_from", "recipient"]

    def prepare(self) -> None:
        if self.target:
            self.initial = {**asdict(self.target), **facts.by_group(self.target.needs)}
            self.is_edit = True
            del self.fields["key"]
        else:
            self.title = "Add a rule"

    def perform(self) -> str:
        terms = {"needs": self.ticked(), **self.cleaned_data}
        key, reason = self.target.key if self.target else terms.pop("key"), terms.pop("reason")
        if not self.target and key in rules.current():
            raise Conflict("A rule has this key already.", field="key")
        rules.edit_rule(actor=self.actor, key=key, terms=terms, reason=reason)
        return f"{reverse('deadline_rules')}#{key}"
