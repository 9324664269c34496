"""Recording, landing, judging and correcting an incident's fix."""

from django import forms

from core.accounts.selectors import triagers
from core.errors import Refused
from core.web.actions import Action
from core.web.forms import Day, Ids, Number, Text, YesOrNo
from incidents.choices import FixKind
from incidents.fixes import editing, services, verdicts
from incidents.models import Evidence, Fix, Incident
from incidents.reports import access

KEPT = "The timeline keeps what it said before."


def person(action: Action, label: str, blank: str) -> forms.Field:
    people = triagers(action.target.deployment.deployer)
    return forms.ModelChoiceField(people, label=label, empty_label=blank, required=False)


def release_choice(action: Action) -> forms.Field:
    return forms.ModelChoiceField(
        action.target.deployment.releases.reverse(),
        label="Release that carries it",
        empty_label="None: it applies to all",
        required=False,
    )


class FixPlan(Action):
    """The questions that recording and correcting a fix share."""

    description = Text(label="What will change?", help_text="Its reporters read this.")
    kind = forms.ChoiceField(label="Kind of fix", choices=FixKind)
    owner = forms.Field()
    due_on = Day(label="Due date", required=False)
    links = Text(
        label="Links", help_text="To tickets or changes, one a line.", required=False, rows=2
    )

    def clean_links(self) -> list[str]:
        return self.cleaned_data["links"].split()


class RecordFix(FixPlan):
    title, button, done = "Record a fix", "Record the fix", "Fix recorded. Say here when it lands."
    incidents = Ids(
        label="Other incidents that it covers",
        help_text="Their numbers, such as 12, 15.",
        required=False,
        widget=forms.TextInput,
    )

    def prepare(self) -> None:
        self.fields["owner"] = person(self, "Owner", "Me")

    def perform(self) -> None:
        given = self.cleaned_data
        others = list(access.incidents(self.actor).filter(pk__in=given["incidents"]))
        if len(others) != len(given["incidents"]):
            raise Refused("One of these is not an incident of yours.", field="incidents")
        given |= {"incidents": [self.target, *others]}
        services.record_fix(actor=self.actor, **given)


def current_fix(incident: Incident) -> Fix:
    if incident.fix is None:
        raise Refused("Record a fix first.")
    return incident.fix


class OnFix(Action):
    def premise(self) -> object:
        fix = self.target.fix
        return self.target.pk, fix and (fix.pk, fix.landed_at)


class LandFix(OnFix):
    title, button = "The fix has landed", "Record that it landed"
    done = "Landed. Its reporters are now asked whether it worked."
    landed_at = Day(
        label="Day on which it landed",
        help_text="Empty: just now. An earlier day is shown as backdated.",
        required=False,
    )
    release = forms.Field()

    def prepare(self) -> None:
        self.fields["release"] = release_choice(self)

    def perform(self) -> None:
        services.land_fix(
            actor=self.actor,
            fix=current_fix(self.target),
            release=self.cleaned_data["release"],
            landed_at=services.moment_of(self.cleaned_data["landed_at"]),
        )


class RollBack(OnFix):
    title, button, done = "Roll back the fix", "Roll it back", "The fix is planned again."
    explanation = (
        "Every incident that it covers reopens. Confirmations lapse; evidence against it stays."
    )
    is_grave = True

    def perform(self) -> None:
        services.roll_back_fix(actor=self.actor, fix=current_fix(self.target))


class AcceptFix(OnFix):
    title = button = "The fix covers them"
    explanation = "The incident leaves the queue, and follows the verdict on its fix."
    done = "It now follows the verdict on its fix."

    def premise(self) -> object:
        return super().premise(), self.target.report_count

    def perform(self) -> None:
        services.accept_fix(actor=self.actor, incident=self.target)


class Judge(Action):
    title, button, done = "Judge a possible recurrence", "Save", "Judged."
    report_id = Number(widget=forms.HiddenInput)
    recurred = YesOrNo(label="Did this harm occur after the fix?", yes="Yes", no="No")

    def premise(self) -> object:
        judged = Evidence.objects.filter(incident__in=self.target.family(), is_judged=True)
        return self.target.pk, list(judged.order_by("pk").values_list("pk", "recurrence"))

    def perform(self) -> None:
        verdicts.judge_recurrence(actor=self.actor, incident=self.target, **self.cleaned_data)


class Overrule(Action):
    title, button, done = "Overrule evidence", "Save", "The verdict is weighed again."
    report_id = Number(widget=forms.HiddenInput)
    is_overruled = YesOrNo(label="Leave this report out of the verdict?", yes="Yes", no="No")

    def perform(self) -> None:
        verdicts.overrule(actor=self.actor, incident=self.target, **self.cleaned_data)


class Correct(Action):
    button, done, explanation = "Save the correction", "Corrected.", KEPT
    is_edit = True


class Withdraw(Action):
    done, is_grave = "Withdrawn.", True


class CorrectFix(Correct, FixPlan):
    title = "Correct the fix"

    def prepare(self) -> None:
        fix = self.target
        self.fields["owner"] = person(self, "Owner", "Nobody")
        self.initial = {name: getattr(fix, name) for name in editing.PLAN}
        self.initial["links"] = "\n".join(fix.links)
        if fix.landed_at and not hasattr(fix, "uptake"):
            self.fields["landed_at"] = Day(
                label="Day on which it landed",
                help_text="An earlier day than today is shown as backdated. Evidence against the "
                "fix still counts.",
            )
            self.fields["release"] = release_choice(self)
            self.initial |= {"landed_at": fix.landed_at.date(), "release": fix.release}

    def premise(self) -> object:
        return self.target.pk, bool(self.target.landed_at)

    def perform(self) -> None:
        given = self.edited
        if "landed_at" in given:
            given["landed_at"] = services.moment_of(given["landed_at"])
        editing.correct_fix(actor=self.actor, fix=self.target, **given)


class WithdrawFix(Withdraw):
    title, button = "Withdraw the fix", "Withdraw it"
    explanation = (
        "For a fix that was recorded by mistake. Its incidents return to the fix before it, or to "
        "the queue, and their timelines keep it."
    )

    def premise(self) -> object:
        return self.target.pk, self.target.landed_at

    def perform(self) -> None:
        editing.withdraw_fix(actor=self.actor, fix=self.target)
