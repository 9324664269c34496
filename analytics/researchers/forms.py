"""What applicants, researchers and the operator can do."""

from django import forms

from analytics.researchers import services
from core.web.actions import Action
from core.web.forms import Text


class Apply(Action):
    title, button = "Apply for research access", "Send the application"
    done = "Sent. You will get a mail when the operator has decided."
    affiliation = forms.CharField(label="Where do you work or study?")
    purpose = Text(
        label="What do you want to find out, and how can the operator check who you are?", rows=5
    )
    promise = forms.BooleanField(
        label="I will not try to identify a reporter, nor pass on or publish a reporter's words."
    )

    def perform(self) -> None:
        given = self.cleaned_data
        services.apply(actor=self.actor, affiliation=given["affiliation"], purpose=given["purpose"])


class MakeKey(Action):
    title, button = "Make an API key", "Make a key"
    explanation = "It reads what you can read as a researcher. Any earlier key stops working."
    result_page = "analytics/researchers/key.html"

    def perform(self) -> str:
        return services.make_key(actor=self.actor)


class Approve(Action):
    title, button, done = "Approve the application", "Approve", "Approved. They are told by mail."
    explanation = (
        "They will see every incident without its reporters' words, and the masked text of "
        "reports that were shared with researchers."
    )

    def perform(self) -> None:
        services.rule(actor=self.actor, application=self.target, approved=True)


class Decline(Action):
    title, button, done = "Decline the application", "Decline", "Declined. They are told by mail."
    is_grave = True
    answer = Text(label="Why?", help_text="The applicant reads this.", required=False)

    def perform(self) -> None:
        answer = self.cleaned_data["answer"]
        services.rule(actor=self.actor, application=self.target, approved=False, answer=answer)


class EndAccess(Action):
    title, button, done = "End research access", "End their access", "Their access has ended."
    explanation = "Their key stops working too. What they have downloaded stays with them."
    is_grave = True

    def perform(self) -> None:
        services.set_access(actor=self.actor, user=self.target, is_researcher=False)


OWN = {"apply": Apply, "key": MakeKey}
RULINGS = {"approve": Approve, "decline": Decline}
