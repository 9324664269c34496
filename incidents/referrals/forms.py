"""The forms of referrals and upstream fixes."""

from typing import Any

from django import forms

from core.actors import Actor
from core.rights import Right
from core.web.actions import Action
from core.web.forms import Day, Options, Text
from incidents.fixes import adoption
from incidents.models.referrals import Cause, Referral, UpstreamFix
from incidents.referrals import selectors, services, upstream
from supplychain.lineage.selectors import ai_models
from supplychain.models import AIModel


def _pick(field: Any, labels: dict[Any, str]) -> None:
    """Offer these records, and give back the one that is chosen."""
    by_id = {str(record.pk): record for record in labels}
    field.choices = [(str(record.pk), label) for record, label in labels.items()]
    field.coerce = by_id.get
    if len(labels) == 1:
        field.initial = next(iter(by_id))


class Ticks(forms.TypedMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple


class ReferIncident(Action):
    title, button, done = "Refer to a model's provider", "Refer it", "Referred."
    page = "incidents/referrals/refer.html"
    model = Options(label="Which model do you suspect?")
    note = Text(
        label="Note to the provider",
        help_text="Why you suspect the model, and how to reproduce it. Do not quote reports: "
        "their reporters choose whether the provider reads them.",
        required=False,
        rows=4,
    )
    due_on = Day(
        label="Answer due by",
        help_text=f"Empty: in {services.USUAL_DAYS} days, or {services.CRITICAL_DAYS} if critical.",
        required=False,
    )

    def offered(self) -> dict[AIModel, list[Any]]:
        return {model: [self.target] for model in selectors.models_behind(self.target)}

    def prepare(self) -> None:
        offered, labels = self.offered(), {}
        for model in sorted(offered, key=lambda model: (-len(offered[model]), model.name)):
            incidents, provider = offered[model], model.provider
            shared = sum(selectors.shareable(item, model).count() for item in incidents)
            total = sum(selectors.reports_on(item, model).count() for item in incidents)
            joined = "" if provider.is_claimed else " (not joined: the operator sends it on)"
            several = f" in {len(incidents)} incidents" if len(incidents) > 1 else ""
            gets = f"May read {shared:,} of {total:,} reports{several}."
            labels[model] = f"{model}, by {provider}{joined}. {gets}"
        _pick(self.fields["model"], labels)

    def perform(self) -> str:
        made = services.refer(actor=self.actor, incident=self.target, **self.cleaned_data)
        return made.get_absolute_url()


class ReferPattern(ReferIncident):
    title = "Refer this pattern to a model's provider"
    explanation = (
        "Each incident that you answer for gets a referral of its own. "
        "No deployer learns of another's."
    )

    def offered(self) -> dict[AIModel, list[Any]]:
        return selectors.referable(self.actor, self.target)

    def perform(self) -> str:
        services.refer_pattern(actor=self.actor, pattern=self.target, **self.cleaned_data)
        return str(self.target.get_absolute_url())


class Answer(Action):
    title, button, done = "Answer", "Send the answer", "The deployer has your answer."
    answer = Options(
        label="Does the provider take this on?",
        choices=[("accepted", "Accept"), ("disputed", "Dispute")],
    )
    cause = Options(label="Where does the cause lie?", choices=Cause.choices)
    reason = Text(
        label="Reason",
        help_text="Needed for a dispute. The deployer and the operator read it.",
        required=False,
    )
    also = Ticks(
        label="Give the same answer to these referrals of the same problem",
        help_text="Their deployers read the reason too, so name no deployer and quote no report.",
        required=False,
    )

    def prepare(self) -> None:
        others = selectors.siblings(self.actor, self.target)
        labels = {item: f"Referral {item.pk}: {item.incident.deployment}" for item in others}
        _pick(self.fields["also"], labels)
        self.fields["also"].initial = None
        if not labels:
            del self.fields["also"]

    def perform(self) -> None:
        referrals = [self.target, *set(self.cleaned_data.pop("also", []))]
        services.answer_referrals(actor=self.actor, referrals=referrals, **self.cleaned_data)


class Rule(Action):
    title, button, done = "Rule on the cause", "Record the ruling", "Both sides are told."
    cause = Options(label="Where does the cause lie?", choices=Cause.choices)
    ruling = Text(label="Why?", help_text="The deployer and the provider read this.")

    def perform(self) -> None:
        services.rule(actor=self.actor, referral=self.target, **self.cleaned_data)


class Withdraw(Action):
    title, button, done = "Withdraw the referral", "Withdraw it", "Withdrawn."
    explanation = "The provider no longer sees it or its reports. The timeline keeps it."
    is_grave = True

    def perform(self) -> None:
        services.withdraw(actor=self.actor, referral=self.target)


def _fix_label(fix: UpstreamFix) -> str:
    return f"{fix.title} (in {fix.fixed_model})"


def own_fixes(referral: Referral) -> list[UpstreamFix]:
    """List the provider's announced fixes for a referral's model, except the one it has now."""
    return [
        fix
        for fix in adoption.affecting([referral.ai_model_id])
        if fix.fixed_model.provider_id == referral.ai_model.provider_id
        and fix != referral.upstream_fix
    ]


class NameFix(Action):
    title, button, done = "Name a fix that is already announced", "Name it", "Named."
    fix = Options(label="Which fix ends this problem?")

    def prepare(self) -> None:
        _pick(self.fields["fix"], {fix: _fix_label(fix) for fix in own_fixes(self.target)})

    def perform(self) -> None:
        upstream.name_fix(actor=self.actor, referral=self.target, **self.cleaned_data)


class TakeUp(Action):
    title, button, done = "Use a provider's fix", "Use it", "Recorded."
    explanation = (
        "It lands for this incident when a release that runs the fixed model is live, and then "
        "takes the place of any other fix. Reporters are asked whether it worked."
    )
    upstream_fix = Options(label="Which fix ends this problem?")

    def prepare(self) -> None:
        found = adoption.affecting([model.pk for model in selectors.models_behind(self.target)])
        _pick(self.fields["upstream_fix"], {fix: _fix_label(fix) for fix in found})

    def perform(self) -> None:
        fix = self.cleaned_data["upstream_fix"]
        upstream.take_up(actor=self.actor, incident=self.target, fix=fix)


class Announce(Action):
    """Its target is the provider."""

    title, button = "Announce a fix", "Announce it"
    done = "Announced. Every deployment that runs an affected version is being told."
    explanation = "A fix is public and cannot be changed. Quote no report, and name no deployer."
    affected = Ticks(
        label="Affected versions", help_text="Whatever derives from them is affected too."
    )
    fixed_model = forms.CharField(
        label="Version that carries the fix",
        help_text="As provider/name. One that is not in the registry is added, with no lineage.",
    )
    name = forms.CharField(label="Title", max_length=upstream.MAX_TITLE)
    description = Text(
        label="What was wrong, and what has changed?",
        help_text="Reporters read this when they are asked whether it worked.",
        rows=4,
    )
    referrals = Ticks(label="Accepted referrals that it answers", required=False)

    def prepare(self) -> None:
        models = ai_models().filter(provider=self.target)
        _pick(self.fields["affected"], {model: model.name for model in models})
        accepted = selectors.referrals(self.actor).filter(answer=Referral.Answer.ACCEPTED)
        cases = selectors.cases(self.actor, accepted.filter(ai_model__in=models))
        labels = {
            case.referral: f"Referral {case.referral.pk}: {case.incident.deployment}, {case.title}"
            for case in cases
            if not case.referral.upstream_fix_id or case.incident.state in upstream.LACKS_A_FIX
        }
        _pick(self.fields["referrals"], labels)
        self.fields["referrals"].initial = None
        if not labels:
            del self.fields["referrals"]

    def perform(self) -> str:
        title = self.cleaned_data.pop("name")
        made = upstream.announce(actor=self.actor, title=title, **self.cleaned_data)
        return made.get_absolute_url()


ACTIONS: dict[str, type[Action]] = {
    "answer": Answer,
    "fix": NameFix,
    "rule": Rule,
    "withdraw": Withdraw,
}


def allowed(actor: Actor, referral: Referral) -> dict[str, bool]:
    """Say, by name, which actions on a referral the actor may take."""
    provider = referral.ai_model.provider
    is_provider = services.speaks_for(actor, provider)
    return {
        "answer": is_provider,
        "fix": is_provider,
        "announce": services.speaks_for(actor, provider, Right.RELEASE),
        "rule": actor.is_operator,
        "withdraw": services.may_withdraw(actor, referral),
    }
