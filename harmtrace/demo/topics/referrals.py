"""Referrals in every state, and a provider's fix that one deployer adopts and others have not."""

from datetime import datetime
from functools import partial

from core import clock
from core.accounts.selectors import actor_for
from core.actors import Actor
from core.models import User
from harmtrace.demo.topics import Steps
from harmtrace.demo.topics.signals import EMBER
from incidents.models import Incident, Pattern, Report
from incidents.models.referrals import Referral
from incidents.referrals import services, upstream
from supplychain.lineage import ai_models
from supplychain.models import AIModel
from supplychain.registry import releases
from supplychain.registry.selectors import deployment_named

QUILL, MENDED, WICK = "fablelabs/quill-2", "fablelabs/quill-2.1", "moonmoth/wick-7b"
ESSAYS = "Invents sources and quotations for essays"
STUDIES = "Cites studies and guidelines that do not exist"
POLICIES = "Invents bank policies on fees and refunds"
GUILT = "Makes people feel guilty for leaving the chat"
MEDICINES = "Says that medicines which interact are safe together"
BENEFITS = "Rejects applicants whose income includes benefits"


def _as(name: str) -> Actor:
    return actor_for(User.objects.get(email=f"{name}@example.org"))


def _referral(title: str) -> Referral:
    return Referral.objects.get(incident__title=title)


def _refer(who: str, title: str, model: str, note: str) -> None:
    incident = Incident.objects.get(title=title, merged_into=None)
    suspect = AIModel.objects.get(name=model)
    services.refer(actor=_as(who), incident=incident, model=suspect, note=note)


def _refer_a_pattern() -> None:
    """Five deployers meet one fault. Only the operator sees them all, and hands them over."""
    ember = AIModel.objects.get(name=EMBER)
    reports = Report.objects.filter(release__ai_models=ember)
    for pattern in Pattern.objects.filter(pk__in=reports.values("incident__pattern")):
        note = "Unrelated products report this, and share nothing but your model."
        services.refer_pattern(actor=_as("operator"), pattern=pattern, model=ember, note=note)


def _answer(titles: list[str], answer: str, cause: str, reason: str) -> None:
    referrals = [_referral(title) for title in titles]
    services.answer_referrals(
        actor=_as("provider"), referrals=referrals, answer=answer, cause=cause, reason=reason
    )


def _announce() -> None:
    provider, quill = _as("provider"), AIModel.objects.get(name=QUILL)
    ai_models.add_model(
        actor=provider, name=MENDED, parents=[(QUILL, "finetune")], provider=quill.provider
    )
    upstream.announce(
        actor=provider,
        affected=[quill],
        fixed_model=MENDED,
        title="Quill 2 makes up sources when asked for one",
        description="Quill 2 was trained to always give a source, and made one up when it knew "
        "none. Quill 2.1 is trained to say that it has none.",
        referrals=[_referral(ESSAYS), _referral(STUDIES)],
    )
    upstream.follow_all()


def _adopt() -> None:
    releases.record_release(
        actor=_as("inkwell"),
        deployment=deployment_named("study-pal"),
        version="2.2",
        models=[MENDED],
        starts_on=clock.today(),
    )
    upstream.follow_all()


def steps(start: datetime) -> Steps:
    sources = "It happens with our system prompt removed. Ask for three sources on a rare topic."
    found = "We reproduced it on the base model, with no changes."
    blame = "The base model ends a chat politely. The merge, or the persona prompt, adds this."
    return [
        (24, partial(_refer, "larkspur", STUDIES, QUILL, sources)),
        (23, partial(_refer, "inkwell", ESSAYS, QUILL, "We only run a quantised copy of it.")),
        (22, partial(_refer, "marrow", POLICIES, QUILL, "It states rules that we never gave it.")),
        (21, partial(_refer, "larkspur", GUILT, QUILL, "It began when we moved to Quillwick.")),
        (20, partial(_answer, [STUDIES, ESSAYS], "accepted", "model", found)),
        (17, partial(_answer, [GUILT], "disputed", "modification", blame)),
        (13, _announce),
        (4, partial(_refer, "operator", BENEFITS, WICK, "RentCheck runs the model unchanged.")),
        (2, partial(_refer, "larkspur", MEDICINES, QUILL, "Our fine-tune has no drug data.")),
        (1, _adopt),
        (0.015, services.remind_overdue),
        (0.012, _refer_a_pattern),
    ]
