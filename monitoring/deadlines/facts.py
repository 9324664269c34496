"""The facts that a party states, and by which the rules are chosen."""

from collections.abc import Iterable

from core.errors import Refused

GROUPS: dict[str, dict[str, str]] = {
    "harm": {
        "death": "A death",
        "health": "Serious harm to health",
        "infrastructure": "Serious, irreversible disruption of critical infrastructure",
        "rights": "A breach of duties that protect fundamental rights",
        "property": "Serious harm to property or the environment",
        "widespread": "A widespread infringement, across three or more EU states",
        "cyber": "A serious cybersecurity breach, or theft of weights",
        "critical_safety": "A critical safety incident: catastrophic harm, loss of control, "
        "misuse of weights that hurt someone, or a model that deceived its developer",
        "imminent_risk": "An imminent risk of death or serious physical injury",
    },
    "place": {"eu": "European Union", "california": "California", "new_york": "New York"},
    "system": {
        "annex_iii": "High-risk under Annex III, such as hiring, credit or education",
        "annex_i": "High-risk under Annex I: a regulated product, or a safety part of one",
        "equivalent_law": "Annex III, but under an equivalent EU reporting law",
        "medical_device": "A medical device, or a safety part of one",
    },
    "standing": {
        "deployer": "Deploys the system",
        "system_provider": "Provides the system under its own name",
        "provider_unreachable": "Deploys it, and cannot reach its provider",
        "systemic_risk": "Provides a general-purpose model with systemic risk",
        "older_model": "That model was on the EU market before 2 August 2025",
        "signatory": "Signed the Safety and Security chapter of the Code of Practice",
        "frontier": "Is a frontier developer: more than 10²⁶ operations of training",
    },
}
QUESTIONS = {
    "harm": "What happened",
    "place": "Whose law applies",
    "system": "The system, under the EU AI Act",
    "standing": "This party",
}
LABELS = {fact: label for group in GROUPS.values() for fact, label in group.items()}
LASTING = {"systemic_risk", "signatory", "frontier"}  # of a party, whatever the incident


def checked(facts: Iterable[str], field: str = "facts") -> list[str]:
    given = set(facts)
    if not given <= LABELS.keys():
        raise Refused(f"The facts are: {', '.join(LABELS)}.", field=field)
    return [fact for fact in LABELS if fact in given]


def by_group(facts: Iterable[str]) -> dict[str, list[str]]:
    given = set(facts)
    return {name: [fact for fact in group if fact in given] for name, group in GROUPS.items()}


def spelled(facts: Iterable[str]) -> list[tuple[str, list[str]]]:
    """List each question that the facts answer, with its answers in words."""
    groups = by_group(facts).items()
    return [(QUESTIONS[name], [LABELS[fact] for fact in own]) for name, own in groups if own]
