"""What a trust team, or the operator, can do to one report."""

from django import forms
from django.urls import reverse

from core.errors import Refused
from core.web.actions import Action
from core.web.forms import Number, Options, Text, YesOrNo
from incidents.choices import RemedyKind
from incidents.routing.forms import CheckRouting, Quarantine, Release, Route
from incidents.triage import dialogue, queues, regrouping
from incidents.triage.contests import rule_on_contest
from incidents.triage.forms import incident_numbered


class Reply(Action):
    title, button, done = "Reply to this reporter", "Send the reply", "Sent."
    text = Text(label="Your reply", help_text="They read it with their receipt.")

    def perform(self) -> None:
        dialogue.reply(actor=self.actor, report=self.target, **self.cleaned_data)


class RecordRemedy(Action):
    title, button, done = "Record a remedy", "Record the remedy", "Remedy recorded."
    explanation = "What was done for this person. A fix to the product is recorded on the incident."
    kind = Options(label="Kind of remedy", choices=RemedyKind)
    description = Text(label="What was done?", help_text="The reporter reads this.")

    def perform(self) -> None:
        dialogue.record_remedy(actor=self.actor, report=self.target, **self.cleaned_data)


class Move(Action):
    title, button, done = "Move this report", "Move it", "Moved. You can undo that here."
    incident = Number(
        label="Number of the incident to move it to",
        help_text="Empty: give it an incident of its own.",
        required=False,
    )

    def perform(self) -> str:
        ids, deployment = [self.target.pk], self.target.deployment
        if deployment is None:
            raise Refused("Route this report to a deployment first.")
        if self.cleaned_data["incident"]:
            done = regrouping.pull_in(
                actor=self.actor, target=incident_numbered(self), report_ids=ids
            )
        else:
            done = regrouping.split(actor=self.actor, deployment=deployment, report_ids=ids)
        return done.target.get_absolute_url()


class Link(Action):
    title, button = "Link to a second incident", "Link it"
    explanation = "For a report that describes two problems. It still counts once, where it is."
    incident = Number(label="Number of the second incident")
    is_linked = True

    def perform(self) -> None:
        regrouping.link_report(
            actor=self.actor,
            report=self.target,
            incident=incident_numbered(self),
            is_linked=self.is_linked,
        )


class Unlink(Link):
    title = button = "Remove the link"
    explanation = ""
    is_linked = False


class Rule(Action):
    title, button, done = "Rule on a contested decision", "Give the ruling", "Ruled."
    contest = Number(widget=forms.HiddenInput)
    upheld = YesOrNo(
        label="Who is right?", yes="The reporter: undo the decision", no="The decision stands"
    )
    ruling = Text(
        label="Why?",
        help_text="The reporter reads this. It settles everyone's contest of a dismissal, and "
        "the others read it masked.",
    )

    def perform(self) -> str:
        self.actor.require_operator()
        given = self.cleaned_data
        open_ones = queues.contests(self.actor).filter(report=self.target, pk=given["contest"])
        if not (contest := open_ones.first()):
            raise Refused("This contest has been ruled on, or is not this report's.")
        rule_on_contest(actor=self.actor, **given | {"contest": contest})
        return reverse("inbox")


ACTIONS: dict[str, type[Action]] = {
    "reply": Reply,
    "remedy": RecordRemedy,
    "move": Move,
    "link": Link,
    "unlink": Unlink,
    "route": Route,
    "check": CheckRouting,
    "quarantine": Quarantine,
    "release": Release,
    "rule": Rule,
}
