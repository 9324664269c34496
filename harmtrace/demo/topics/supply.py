"""Who serves and changes each model, links confirmed and disputed, and two doubtful names."""

from datetime import datetime, timedelta
from functools import partial
from io import BytesIO

from core.accounts.selectors import actor_for, triagers
from core.actors import COMMAND, Actor
from core.models import Organisation
from harmtrace.demo.topics import Steps
from supplychain.imports.ai_models import import_models
from supplychain.lineage import ai_models, selectors, services
from supplychain.models import Lineage, ModelUse
from supplychain.registry import releases
from supplychain.registry import selectors as registry_selectors

# By deployment: the host, and each change with whether users can alter it.
SETUPS = {
    "pocket-nurse": (
        "Fable Labs",
        [
            ("system_prompt", "Answers as a triage nurse, and never gives a diagnosis.", False),
            ("retrieval", "Medicine leaflets, refreshed each month.", False),
            ("guardrails", "A filter sends talk of emergencies to a helpline.", False),
        ],
    ),
    "night-owl": (
        "Paper Heron Compute",
        [
            ("system_prompt", "A persona that each user names and describes.", True),
            ("sampling", "Temperature 0.9, with a slider from calm to playful.", True),
        ],
    ),
    "hire-sift": ("Brightgate Hiring", [("sampling", "Temperature 0.", False)]),
    "penny": ("Marrow Bank", [("retrieval", "The customer's own transactions.", False)]),
    "study-pal": (
        "Paper Heron Compute",
        [("system_prompt", "Gives hints before answers. Teachers set the age group.", True)],
    ),
}
CARD = b"---\nbase_model: moonmoth/wick-7b\nlibrary_name: peft\n---\n# A fictional adapter\n"


def steps(start: datetime) -> Steps:
    return [
        *((200, partial(_describe, slug)) for slug in SETUPS),
        (37, _become_a_provider),
        (36, _correct_a_date),
        (30, _add_a_model),
        (21, _speak_on_links),
        (12, _import_a_double),
    ]


def _team(organisation: Organisation) -> Actor:
    user = triagers(organisation).first()
    return actor_for(user) if user else COMMAND


def _describe(slug: str, version: str = "", *more: tuple[str, str, bool]) -> None:
    deployment = registry_selectors.deployment_named(slug)
    host, changes = SETUPS[slug]
    fields = ("kind", "description", "users_can_alter")
    uses = ModelUse.objects.filter(release__deployment=deployment)
    for use in uses.filter(release__version=version) if version else uses:
        releases.describe_use(
            actor=_team(deployment.deployer),
            use=use,
            host=host,
            modifications=[dict(zip(fields, item, strict=True)) for item in (*changes, *more)],
        )


def _become_a_provider() -> None:
    """Inkwell Learning has no model of its own, but now tunes the one that it rents."""
    _describe("study-pal", "2.1", ("fine_tuning", "Tuned on 40,000 marked essays.", False))


def _correct_a_date() -> None:
    deployment = registry_selectors.deployment_named("study-pal")
    release = deployment.releases.get(version="2.0")
    assert release.starts_on
    releases.correct_release(
        actor=_team(deployment.deployer),
        release=release,
        starts_on=release.starts_on - timedelta(days=3),
        ends_on=None,
    )


def _add_a_model() -> None:
    parent = selectors.ai_models().get(name="marrow/quill-2-teller")
    parents = [(parent.name, Lineage.Relation.QUANTISED)]
    ai_models.add_model(actor=_team(parent.provider), name=f"{parent}-q8", parents=parents)


def _speak_on_links() -> None:
    for link in Lineage.objects.filter(parent__name="fablelabs/quill-2").order_by("pk"):
        provider = _team(link.parent.provider)
        if link.child.name == "paperheron/quillwick":
            reason = "We have licensed no merge of Quill 2, and cannot find our weights in this."
            services.dispute_link(actor=provider, link=link, reason=reason)
        elif link.relation == Lineage.Relation.FINETUNE:
            services.confirm_link(actor=provider, link=link, reason="Tuned through our service.")


def _import_a_double() -> None:
    """The card's account is not a name that Moonmoth Research is known by."""
    import_models(actor=COMMAND, file=BytesIO(CARD), name="moonmoth-labs/wick-7b-legal")
