"""What a trust team, or the operator, can do to an incident."""

from typing import Any

from django import forms
from django.db.models import Max

from core.accounts.selectors import triagers
from core.errors import Refused
from core.web.actions import Action
from core.web.forms import Day, Ids, Options, Text, YesOrNo
from incidents.choices import Dismissal, Domain, FixKind, Severity
from incidents.models import Evidence, Fix, Incident, Message
from incidents.selectors import access
from incidents.services import corrections, dialogue, fixes, publishing, triage, verdicts
from supplychain.standards.selectors import version_in_force


def number_choice(label: str, choices: Any, blank: str) -> forms.Field:
    return forms.TypedChoiceField(
        label=label, choices=[("", blank), *choices], coerce=int, empty_value=None, required=False
    )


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


def last_critical(incident: Incident) -> list[int | None]:
    """So that a page from before a critical report or detail came cannot lower or dismiss it."""
    reports = incident.reports.filter(gravity=Severity.CRITICAL)
    details = Message.objects.filter(report__in=reports, gravity=Severity.CRITICAL)
    return [rows.aggregate(last=Max("pk"))["last"] for rows in (reports, details)]


class Number(forms.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=2**62, **kwargs)


def incident_numbered(action: Action, field: str = "incident") -> Incident:
    """The incident, of the target's deployment, whose number was typed."""
    same = access.incidents(action.actor).filter(deployment=action.target.deployment_id)
    if incident := same.filter(pk=action.cleaned_data[field]).first():
        return incident
    raise Refused("This deployment has no incident of that number.", field=field)


class Triage(Action):
    title, button, done = "Triage", "Save", "Saved."
    is_edit = True
    severity = number_choice("Severity", Severity.choices, "By its gravest report")
    assignee = forms.Field()
    domain = number_choice("Kind of harm", Domain.choices, "Not confirmed")

    def prepare(self) -> None:
        self.fields["assignee"] = person(self, "Assignee", "Nobody")
        self.initial = {name: getattr(self.target, name) for name in self.fields}

    def premise(self) -> object:
        return self.target.pk, last_critical(self.target)

    def perform(self) -> None:
        # The card sends every field, changed or not. A button sends the one that it decides.
        sent = {name: value for name, value in self.cleaned_data.items() if name in self.data}
        given = sent if len(sent) == 1 else self.edited
        triage.triage(actor=self.actor, incident=self.target, **given)


class Rename(Action):
    title, button = "Rename", "Save the title"
    is_edit = True
    name = forms.CharField(
        label="Title", help_text="Empty: keep the working title.", required=False
    )

    def prepare(self) -> None:
        self.initial = {"name": self.target.team_title}

    def perform(self) -> None:
        triage.triage(actor=self.actor, incident=self.target, title=self.cleaned_data["name"])


class Dismiss(Action):
    title, button, done = "Dismiss", "Dismiss it", "Dismissed. Its reporters can contest that."
    reason = Options(
        label="Reason", choices=Dismissal, error_messages={"required": "Give a reason."}
    )
    note = Text(label="Explanation", help_text="Its reporters read this.", required=False)

    def prepare(self) -> None:
        version = version_in_force(self.target.deployment)
        self.explanation = (
            f"The dismissal will cite version {version} of the standard of harm."
            if version
            else "Its reporters will read that this deployment has stated no standard of harm."
        )

    def premise(self) -> object:
        return self.target.pk, self.target.level, self.target.fix_id, last_critical(self.target)

    def perform(self) -> None:
        triage.dismiss(actor=self.actor, incident=self.target, **self.cleaned_data)


class Reopen(Action):
    title, button, done = "Reopen", "Reopen", "Reopened."

    def perform(self) -> None:
        triage.reopen(actor=self.actor, incident=self.target)


class Seen(Action):
    title = button = "Mark as read"

    def premise(self) -> object:
        unread = Message.objects.filter(report__incident=self.target, is_unread=True)
        return self.target.pk, self.target.report_count, unread.aggregate(last=Max("pk"))

    def perform(self) -> None:
        triage.mark_seen(actor=self.actor, incident=self.target)


class RecordFix(Action):
    title, button, done = "Record a fix", "Record the fix", "Fix recorded. Say here when it lands."
    description = Text(label="What will change?", help_text="Its reporters read this.")
    kind = forms.ChoiceField(label="Kind of fix", choices=FixKind)
    owner = forms.Field()
    due_on = Day(label="Due date", required=False)
    links = Text(
        label="Links", help_text="To tickets or changes, one a line.", required=False, rows=2
    )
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
        given |= {"incidents": [self.target, *others], "links": given["links"].split()}
        fixes.record_fix(actor=self.actor, **given)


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
        fixes.land_fix(
            actor=self.actor,
            fix=current_fix(self.target),
            release=self.cleaned_data["release"],
            landed_at=fixes.moment_of(self.cleaned_data["landed_at"]),
        )


class RollBack(OnFix):
    title, button, done = "Roll back the fix", "Roll it back", "The fix is planned again."
    explanation = (
        "Every incident that it covers reopens. Confirmations lapse; evidence against it stays."
    )
    is_grave = True

    def perform(self) -> None:
        fixes.roll_back_fix(actor=self.actor, fix=current_fix(self.target))


class AcceptFix(OnFix):
    title = button = "The fix covers them"
    explanation = "The incident leaves the queue, and follows the verdict on its fix."
    done = "It now follows the verdict on its fix."

    def premise(self) -> object:
        return super().premise(), self.target.report_count

    def perform(self) -> None:
        fixes.accept_fix(actor=self.actor, incident=self.target)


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


class AddNote(Action):
    title, button = "Add a note", "Add the note"
    text = Text(label="Internal note", help_text="For the team, auditors and the operator.", rows=2)

    def perform(self) -> None:
        triage.add_note(actor=self.actor, incident=self.target, **self.cleaned_data)


class Outreach(Action):
    title, button = "Record an attempt to reach the deployer", "Record it"
    text = Text(label="Whom did you try, and how?", help_text="Reporters see only the date.")

    def perform(self) -> None:
        triage.add_note(
            actor=self.actor, incident=self.target, kind="outreach", **self.cleaned_data
        )


class ReplyToAll(Action):
    title, button = "Reply to all reporters", "Send the reply"
    text = Text(label="Your reply", help_text="Each reads it with their receipt.", rows=5)

    def perform(self) -> None:
        count = dialogue.reply_to_all(actor=self.actor, incident=self.target, **self.cleaned_data)
        self.done = f"Sent to {count} of its reporters: those who hold a receipt."


class Publish(Action):
    title, button, done = "Publish", "Publish it", "Published."
    explanation = "Anyone can read this, with the incident's state and count. Use your own words."
    heading = forms.CharField(label="Public title")
    summary = Text(label="Public summary", rows=5)

    def prepare(self) -> None:
        if public := self.target.publication:
            self.initial = {"heading": public.title, "summary": public.summary}

    def perform(self) -> None:
        title, summary = self.cleaned_data["heading"], self.cleaned_data["summary"]
        publishing.publish(actor=self.actor, incident=self.target, title=title, summary=summary)


class Unpublish(Action):
    title = button = "Unpublish"
    explanation = "The public page goes. The log keeps that it was there."
    is_grave = True

    def perform(self) -> None:
        publishing.unpublish(actor=self.actor, incident=self.target)


class AnswerPublicly(Action):
    title, button, done = "Answer in public", "Publish the answer", "Your answer is public."
    is_edit = True
    answer = Text(label="The deployer's answer", rows=5)
    answered_by = forms.CharField(label="Who answers", help_text="A name or a role. It is public.")

    def prepare(self) -> None:
        public = self.target.publication
        name = self.actor.user.name if self.actor.user else ""
        self.initial = {"answer": public and public.answer, "answered_by": name}

    def perform(self) -> None:
        publishing.answer_publicly(actor=self.actor, incident=self.target, **self.cleaned_data)


class Merge(Action):
    title, button, done = "Merge into another incident", "Merge", "Merged. You can undo that here."
    incident = Number(label="Number of the incident to keep")

    def perform(self) -> str:
        target = incident_numbered(self)
        corrections.merge(actor=self.actor, target=target, incident_ids=[self.target.pk])
        return target.get_absolute_url()


class Move(Action):
    title, button, done = "Move reports", "Move them", "Moved. You can undo that here."
    reports = Ids(error_messages={"required": "Tick the reports to move."})
    incident = Number(label="Number of the incident to move them to")

    def perform(self) -> str:
        target = incident_numbered(self)
        corrections.pull_in(
            actor=self.actor, target=target, report_ids=self.cleaned_data["reports"]
        )
        return target.get_absolute_url()


class Split(Action):
    title, button, done = "Split reports off", "Split", "Split off. You can undo that here."
    reports = Ids(error_messages={"required": "Tick the reports to split off."})

    def perform(self) -> str:
        ids, deployment = self.cleaned_data["reports"], self.target.deployment
        correction = corrections.split(actor=self.actor, deployment=deployment, report_ids=ids)
        return correction.target.get_absolute_url()


class Pull(Action):
    title = button = "Pull in"
    reports = Ids(required=False)
    incidents = Ids(required=False)
    offered = Ids(required=False)
    again = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def perform(self) -> str | None:
        given, incident = self.cleaned_data, self.target
        self.done = "Noted: none of those."
        if given["reports"] or given["incidents"]:
            correction = corrections.pull_in(
                actor=self.actor,
                target=incident,
                report_ids=given["reports"],
                incident_ids=given["incidents"],
            )
            self.done = f"Pulled in {len(correction.origins)}. The incident's page can undo that."
        corrections.pass_over(actor=self.actor, incident=incident, report_ids=given["offered"])
        return f"{incident.get_absolute_url()}like/" if given["again"] else None


class Undo(Action):
    title, button, done = "Undo a correction", "Undo", "Undone."
    correction = Number(widget=forms.HiddenInput)

    def perform(self) -> None:
        known = access.corrections(self.actor).filter(pk=self.cleaned_data["correction"])
        if not (correction := known.first()):
            raise Refused("There is no such correction.")
        published = access.published().filter(deployment=correction.deployment_id)
        before = set(published.values_list("publication", flat=True))
        corrections.undo(actor=self.actor, correction=correction)
        if before - set(published.values_list("publication", flat=True)):
            self.done = "Undone. Its public page was written of those reports alone, so it is down."


ACTIONS: dict[str, type[Action]] = {
    "triage": Triage,
    "rename": Rename,
    "dismiss": Dismiss,
    "reopen": Reopen,
    "seen": Seen,
    "fix": RecordFix,
    "land": LandFix,
    "rollback": RollBack,
    "accept": AcceptFix,
    "judge": Judge,
    "overrule": Overrule,
    "note": AddNote,
    "outreach": Outreach,
    "reply": ReplyToAll,
    "publish": Publish,
    "unpublish": Unpublish,
    "answer": AnswerPublicly,
    "merge": Merge,
    "move": Move,
    "split": Split,
    "pull": Pull,
    "undo": Undo,
}
