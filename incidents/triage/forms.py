"""What a trust team, or the operator, can do to an incident."""

from typing import Any

from django import forms
from django.db.models import Max

from core.errors import Refused
from core.web.actions import Action
from core.web.forms import Ids, Number, Options, Text
from incidents.choices import Dismissal, Domain, Severity
from incidents.fixes.forms import AcceptFix, Judge, LandFix, Overrule, RecordFix, RollBack, person
from incidents.models import Incident, Message
from incidents.publishing.forms import AnswerPublicly, Publish, Unpublish
from incidents.reports import access
from incidents.triage import dialogue, regrouping, services
from supplychain.standards.selectors import version_in_force


def number_choice(label: str, choices: Any, blank: str) -> forms.Field:
    return forms.TypedChoiceField(
        label=label, choices=[("", blank), *choices], coerce=int, empty_value=None, required=False
    )


def last_critical(incident: Incident) -> list[int | None]:
    """The newest critical report and message. A page older than they cannot lower or dismiss."""
    reports = incident.reports.filter(gravity=Severity.CRITICAL)
    details = Message.objects.filter(report__in=reports, gravity=Severity.CRITICAL)
    return [rows.aggregate(last=Max("pk"))["last"] for rows in (reports, details)]


def incident_numbered(action: Action) -> Incident:
    """The incident, of the target's deployment, whose number was typed."""
    same = access.incidents(action.actor).filter(deployment=action.target.deployment_id)
    if incident := same.filter(pk=action.cleaned_data["incident"]).first():
        return incident
    raise Refused("This deployment has no incident of that number.", field="incident")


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
        services.triage(actor=self.actor, incident=self.target, **given)


class Rename(Action):
    title, button = "Rename", "Save the title"
    is_edit = True
    field_for = {"title": "name"}
    name = forms.CharField(
        label="Title", help_text="Empty: keep the working title.", required=False
    )

    def prepare(self) -> None:
        self.initial = {"name": self.target.team_title}

    def perform(self) -> None:
        services.triage(actor=self.actor, incident=self.target, title=self.cleaned_data["name"])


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
        services.dismiss(actor=self.actor, incident=self.target, **self.cleaned_data)


class Reopen(Action):
    title, button, done = "Reopen", "Reopen", "Reopened."

    def perform(self) -> None:
        services.reopen(actor=self.actor, incident=self.target)


class Seen(Action):
    title = button = "Mark as read"

    def premise(self) -> object:
        unread = Message.objects.filter(report__incident=self.target, is_unread=True)
        return self.target.pk, self.target.report_count, unread.aggregate(last=Max("pk"))

    def perform(self) -> None:
        services.mark_seen(actor=self.actor, incident=self.target)


class AddNote(Action):
    title, button = "Add a note", "Add the note"
    text = Text(label="Internal note", help_text="For the team, auditors and the operator.", rows=2)

    def perform(self) -> None:
        services.add_note(actor=self.actor, incident=self.target, **self.cleaned_data)


class Outreach(Action):
    title, button = "Record an attempt to reach the deployer", "Record it"
    text = Text(label="Whom did you try, and how?", help_text="Reporters see only the date.")

    def perform(self) -> None:
        services.add_note(
            actor=self.actor, incident=self.target, kind="outreach", **self.cleaned_data
        )


class ReplyToAll(Action):
    title, button = "Reply to all reporters", "Send the reply"
    text = Text(label="Your reply", help_text="Each reads it with their receipt.", rows=5)

    def perform(self) -> None:
        count = dialogue.reply_to_all(actor=self.actor, incident=self.target, **self.cleaned_data)
        self.done = f"Sent to {count} of its reporters: those who hold a receipt."


class Merge(Action):
    title, button = "Merge other incidents into this one", "Merge them in"
    done = "Merged. You can undo that here."
    incidents = Ids(
        label="Incidents to merge in",
        help_text="Their numbers, such as 12, 15.",
        widget=forms.TextInput,
        error_messages={"required": "Give the number of at least one incident."},
    )

    def prepare(self) -> None:
        self.explanation = f"#{self.target.pk} remains. It gets the others' reports."

    def perform(self) -> None:
        ids = self.cleaned_data["incidents"]
        regrouping.merge(actor=self.actor, target=self.target, incident_ids=ids)


class Move(Action):
    title, button, done = "Move reports", "Move them", "Moved. You can undo that here."
    reports = Ids(error_messages={"required": "Tick the reports to move."})
    incident = Number(label="Number of the incident to move them to")

    def perform(self) -> str:
        target = incident_numbered(self)
        regrouping.pull_in(actor=self.actor, target=target, report_ids=self.cleaned_data["reports"])
        return target.get_absolute_url()


class Split(Action):
    title, button, done = "Split reports off", "Split", "Split off. You can undo that here."
    reports = Ids(error_messages={"required": "Tick the reports to split off."})

    def perform(self) -> str:
        ids, deployment = self.cleaned_data["reports"], self.target.deployment
        correction = regrouping.split(actor=self.actor, deployment=deployment, report_ids=ids)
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
            correction = regrouping.pull_in(
                actor=self.actor,
                target=incident,
                report_ids=given["reports"],
                incident_ids=given["incidents"],
            )
            self.done = f"Pulled in {len(correction.origins)}. The incident's page can undo that."
        regrouping.pass_over(actor=self.actor, incident=incident, report_ids=given["offered"])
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
        regrouping.undo(actor=self.actor, correction=correction)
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
