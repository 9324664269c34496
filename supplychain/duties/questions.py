"""What providers and deployers are asked to disclose, and from which tier each answer is owed."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils.functional import SimpleLazyObject
from django.utils.module_loading import import_string

from core.models import Organisation
from supplychain.models import Deployment
from supplychain.models.duties import Tier

Subject = Organisation | Deployment  # an organisation discloses as a provider


@dataclass(frozen=True)
class Question:
    name: str
    label: str
    hint: str
    owed_from: Tier
    is_always_public: bool = False  # it is of use only if the people affected can read it


PROVIDER = [
    Question("deployers", "Deployers supplied", "Who runs your models in a product?", Tier.LOW),
    Question("sectors", "Sectors supplied", "Such as hiring, housing or health.", Tier.LOW),
    Question(
        "fairness",
        "Fairness research, or access for outsiders",
        "What you found on how your development decisions affect fairness, or the access that "
        "you give outsiders to study it.",
        Tier.MODERATE,
    ),
    Question(
        "data_rights",
        "Rights in training data",
        "The licences or consent that you rely on, and how a rights holder can object.",
        Tier.MODERATE,
    ),
    Question(
        "energy",
        "Energy use by region",
        "One region a line: energy for training and for serving, and over which period.",
        Tier.HIGH,
    ),
    Question(
        "data_workers",
        "Data workers’ conditions",
        "Who labels and moderates, where, at what pay, and with what support.",
        Tier.HIGH,
    ),
]
DEPLOYER = [
    Question("use_cases", "Use cases", "What is it used for, and what not?", Tier.LOW),
    Question(
        "modifications",
        "Modifications",
        "Fine-tuning, system prompt, retrieval, guardrails or settings. “None” is an answer.",
        Tier.MODERATE,
    ),
    Question(
        "decision",
        "The decision that it feeds",
        "What is decided about a person with its output?",
        Tier.MODERATE,
    ),
    Question(
        "review",
        "Who reviews the output",
        "Their role, and whether they can overrule it.",
        Tier.MODERATE,
    ),
    Question(
        "appeal",
        "How to appeal",
        "Each reporter reads this on their report’s page.",
        Tier.LOW,
        is_always_public=True,
    ),
    Question(
        "history",
        "What history is kept, and how it is used",
        "What it remembers of a person, for how long, and how that changes what they get.",
        Tier.MODERATE,
        is_always_public=True,
    ),
    Question(
        "own_history",
        "Where to see your own history",
        "A link or steps. Each reporter reads this on their report’s page.",
        Tier.MODERATE,
        is_always_public=True,
    ),
]
BASE_RATES_FROM = Tier.HIGH

groups: Any = SimpleLazyObject(lambda: import_string(settings.ATTRIBUTE_QUESTIONS))
"""The report form's attributes by name, each with its label and its answers' labels by value."""


def asked_of(subject: Subject) -> list[Question]:
    return DEPLOYER if isinstance(subject, Deployment) else PROVIDER


def organisation_of(subject: Subject) -> Organisation:
    return subject.deployer if isinstance(subject, Deployment) else subject


def address(subject: Subject, page: str = "") -> str:
    """Give the URL of a subject's disclosures, or of their `changes` or `edit` page."""
    kind = "products" if isinstance(subject, Deployment) else "providers"
    return reverse(f"disclosures_{page}" if page else "disclosures", args=[kind, subject.slug])


def group_labels() -> dict[str, str]:
    """Map each group of users, as `attribute=value`, to its label."""
    return {
        f"{name}={value}": f"{label}: {answer}"
        for name, (label, answers) in groups.items()
        for value, answer in answers.items()
    }
