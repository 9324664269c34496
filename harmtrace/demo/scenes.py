"""The demo's accounts, and the few moments that give each role something to do."""

from datetime import date

from core import clock
from core.accounts import services as accounts
from core.accounts.selectors import actor_for, actor_for_key, organisation_named
from core.actors import COMMAND, PUBLIC, reporter
from core.models import Membership, User
from harmtrace.demo import organisations
from incidents.intake import services as intake
from incidents.intake.drafts import Draft
from incidents.models import Incident, Report
from incidents.reports import receipts
from incidents.states import State
from incidents.triage import dialogue, regrouping
from incidents.triage import services as triage
from supplychain.registry.selectors import deployment_named

ROLES = {
    "Deployer's trust team": "larkspur@example.org",
    "Model provider": "provider@example.org",
    "Researcher": "researcher@example.org",
    "Auditor": "auditor@example.org",
    "Operator": "operator@example.org",
}
# The first reporter of this story is being asked whether its fix worked.
SHOWN = "Shows another user's conversation and personal details"


def key(title: str, number: int) -> str:
    """A report's idempotency key, from which its receipt can be derived again."""
    return f"demo {title} {number}"


def receipt() -> str:
    return receipts.derive(key(SHOWN, 0))


def add_roles(today: date) -> None:
    def add(role: str, **roles: bool) -> User:
        return accounts.add_user(
            actor=COMMAND, email=ROLES[role], name=f"Demo {role.lower()}", password=None, **roles
        )

    add("Operator", is_operator=True)
    add("Researcher", is_researcher=True)
    add("Auditor")
    accounts.set_member(
        actor=COMMAND,
        organisation=accounts.ensure_organisation(actor=COMMAND, name="Fable Labs"),
        user=add("Model provider"),
        role=Membership.Role.OWNER,
    )


def play() -> None:
    organisations.play()
    team = actor_for(User.objects.get(email=ROLES["Deployer's trust team"]))
    operator = actor_for(User.objects.get(email=ROLES["Operator"]))
    live = Incident.objects.filter(merged_into=None).order_by("-report_count")

    shown = Report.objects.get(receipt_hash=receipts.hashed(receipt()))
    dialogue.reply_to_all(
        actor=team,
        incident=live.get(reports=shown),
        text="We are sorry. We have found the cause, and told everyone whose details were shown.",
    )
    dialogue.record_remedy(
        actor=team, report=shown, kind="correction", description="The stray details are deleted."
    )
    talkative = Report.objects.filter(incident__state=State.TRIAGED, deployment__slug="night-owl")[
        0
    ]
    dialogue.add_to_report(
        actor=reporter(talkative.pk), text="It did it again last night. Is anyone looking at this?"
    )
    dismissed = Report.objects.filter(
        incident__state=State.DISMISSED, deployment__slug="pocket-nurse"
    )
    dialogue.contest_decision(
        actor=reporter(dismissed[0].pk),
        reason="The assistant itself told me that my plan was cancelled, so this is its doing.",
    )
    for incident in live.filter(deployment__slug="rent-check", state=State.TRIAGED):
        text = "Wrote to the address on their contact page. No answer so far."
        triage.add_note(actor=operator, incident=incident, text=text, kind="outreach")

    penny, today = deployment_named("penny"), clock.today()
    flood = "The assistant will not put me through to a person, whatever I type."
    for draft in [
        *[Draft(deployment=penny, text=flood, occurred_on=today)] * 6,
        Draft(product="Parkwise", text="A car park camera misread my plate and I was fined twice."),
        Draft(
            organisation=organisation_named("Marrow Bank"),
            product="Marrow Bank",
            text="Their phone line's voice check does not recognise my accent, so I am locked out.",
        ),
    ]:
        intake.submit_report(actor=PUBLIC, draft=draft)
    conversation = [
        {"role": "user", "text": "Can I speak to a person, please?"},
        {"role": "assistant", "text": "I can help with that myself! What do you need?"},
    ]
    told = Draft(
        deployment=penny,
        text="I asked for a human five times. It refused, then made up a rule about fees.",
        transcript=conversation,
        wish="A button that reaches a person.",
        severity=2,
        affected="me",
    )
    two_problems, _ = intake.submit_report(actor=PUBLIC, draft=told)
    invented = live.get(deployment=penny, state=State.TRIAGED)
    regrouping.link_report(actor=operator, report=two_problems, incident=invented)
    _, secret = accounts.create_key(
        actor=operator, organisation=penny.deployer, name="App server", scopes=["intake"]
    )
    relayed = Draft(
        deployment=penny,
        text="Thumbs down: it would not hand me over to a person.",
        transcript=conversation,
        gen_ai={"request.model": "marrow/quill-2-teller", "request.temperature": "0.7"},
    )
    intake.submit_report(actor=actor_for_key(secret) or PUBLIC, draft=relayed)
    spam = Draft(
        deployment=penny, text="Cheap watches, best prices, visit https://example.org/shop"
    )
    intake.submit_report(actor=PUBLIC, draft=spam, is_suspect=True)
