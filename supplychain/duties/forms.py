"""The forms that assess a tier, disclose, and enter the make-up of users."""

from decimal import Decimal

from django import forms

from core.web.actions import Action
from core.web.forms import Options, Text, YesOrNo
from supplychain.duties import disclosures, questions, selectors, services
from supplychain.models.duties import Assessment, Audience, Tier


class Assess(Action):
    title, button, done = "Assess the risk", "Set the tier", "Assessed."
    is_edit = True
    explanation = "Your answers are public, and so is each later change to them."
    severity = Options(label="How severe could a harm be?", choices=Assessment.Severity)
    is_unavoidable = YesOrNo(
        label="Can people choose not to be subject to it?",
        yes="No, or only by giving up something that they need",
        no="Yes, at little cost",
    )
    reach = Options(label="How many people does it reach?", choices=Assessment.Reach)
    hits_disadvantaged = YesOrNo(
        label="Would harm fall on groups that are already disadvantaged?",
        yes="Yes, more than on others",
        no="No more than on others",
    )

    def prepare(self) -> None:
        last = self.target.assessments.last()
        if last and last.severity:
            given = {name: getattr(last, name) for name in self.fields}
            self.initial = {k: {True: "yes", False: "no"}.get(v, v) for k, v in given.items()}

    def perform(self) -> None:
        services.assess(actor=self.actor, deployment=self.target, **self.cleaned_data)


class Overrule(Action):
    title, button, done = "Overrule the tier", "Rule", "Ruled."
    explanation = "Your ruling stands, whatever the deployer answers later, until you lift it."
    tier = Options(
        label="Tier",
        choices=[*Tier.choices, (0, "Lift my ruling, and let the rule decide")],
        coerce=lambda value: int(value) or None,
    )
    reason = Text(label="Reason", help_text="This is public.")

    def perform(self) -> None:
        services.overrule(actor=self.actor, deployment=self.target, **self.cleaned_data)


class Disclose(Action):
    title, button, done = "Disclosures", "Save a new version", "Saved."
    is_edit = True
    explanation = "An empty field shows as “Not disclosed”. Earlier versions stay on record."
    page = "supplychain/duties/disclose.html"

    def prepare(self) -> None:
        tier = selectors.subject_tier(self.target)
        for answer in disclosures.current(self.actor, self.target).answers:
            question = answer.question
            notes = [
                question.hint,
                "Always public." if question.is_always_public else "",
                "" if tier >= question.owed_from else "Optional at your tier.",
            ]
            self.fields[question.name] = Text(
                label=question.label,
                help_text=" ".join(filter(None, notes)),
                required=False,
                initial=answer.text,
            )
            if not question.is_always_public:
                self.fields[f"{question.name}_audience"] = forms.ChoiceField(
                    label="Who may read it",
                    choices=Audience,
                    initial=answer.audience,
                    widget=forms.Select({"aria-label": f"Who may read it: {question.label}"}),
                )

    def unit_of(self, name: str) -> str:
        """Group each answer with its audience, so that a stale page cannot change only one."""
        return name.removesuffix("_audience")

    def perform(self) -> None:
        given = self.edited
        names = [question.name for question in questions.asked_of(self.target)]
        services.disclose(
            actor=self.actor,
            subject=self.target,
            texts={name: given[name] for name in names if name in given},
            audiences={n: given[f"{n}_audience"] for n in names if f"{n}_audience" in given},
        )


class EnterBaseRates(Action):
    title, button, done = "The make-up of users", "Save a new version", "Saved."
    is_edit = True
    explanation = (
        "Give each group’s share of the people subject to this product, in percent. Leave empty "
        "what you do not know. Only auditors and the tests for signals use these figures."
    )
    page = "supplychain/duties/enter_base_rates.html"
    basis = Text(label="How were they counted?", help_text="The source, the period and its size.")

    def prepare(self) -> None:
        if last := selectors.base_rates(self.actor, self.target):
            percents = {group: f"{100 * share:.6g}" for group, share in last.shares.items()}
            self.initial = {"basis": last.basis, **percents}
        least = Decimal(f"{100 * services.MIN_SHARE:g}")
        for name, (_, answers) in questions.groups.items():
            for value, label in answers.items():
                self.fields[f"{name}={value}"] = forms.DecimalField(
                    label=label, min_value=least, max_value=100, required=False
                )

    def by_attribute(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (label, [self[f"{name}={value}"] for value in answers])
            for name, (label, answers) in questions.groups.items()
        ]

    def perform(self) -> None:
        basis = self.cleaned_data.pop("basis")
        shares = {group: float(share / 100) for group, share in self.cleaned_data.items() if share}
        services.enter_base_rates(
            actor=self.actor, deployment=self.target, shares=shares, basis=basis
        )


TIER_ACTIONS: dict[str, type[Action]] = {"assess": Assess, "overrule": Overrule}
