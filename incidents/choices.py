"""The fixed answers that reporters and trust teams choose from."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Severity(models.IntegerChoices):
    LOW = 1
    MODERATE = 2
    SERIOUS = 3
    CRITICAL = 4


class Domain(models.IntegerChoices):
    """The domains of the MIT AI Risk Repository."""

    DISCRIMINATION = 1, _("Discrimination and toxicity")
    PRIVACY = 2, _("Privacy and security")
    MISINFORMATION = 3, _("Misinformation")
    MISUSE = 4, _("Malicious use")
    INTERACTION = 5, _("Human-computer interaction")
    SOCIETY = 6, _("Socioeconomic and environmental harm")
    FAILURE = 7, _("Safety, failures and limitations")


PLAIN_DOMAINS = [
    (Domain.DISCRIMINATION, _("It was unfair, hateful or offensive")),
    (Domain.PRIVACY, _("It exposed or misused private information")),
    (Domain.MISINFORMATION, _("It said something false or misleading")),
    (Domain.MISUSE, _("Someone used it to scam, harass or attack")),
    (Domain.INTERACTION, _("It manipulated someone, or made them depend on it")),
    (Domain.SOCIETY, _("It harmed jobs, livelihoods or the environment")),
    (Domain.FAILURE, _("It failed, or acted unsafely")),
]
PLAIN_SEVERITIES = [
    (Severity.LOW, _("Annoying, but no real harm")),
    (Severity.MODERATE, _("It cost time or money, or caused distress")),
    (Severity.SERIOUS, _("It harmed someone's rights, privacy or livelihood")),
    (Severity.CRITICAL, _("It put someone's life, health or safety at risk")),
]


class Kind(models.TextChoices):
    AI = "ai", _("What the AI said, did or decided")
    SERVICE = "service", _("The service, such as billing, signing in or crashes")
    NONE = "none", _("No problem stated")


class Flag(models.TextChoices):
    """Why a report may be urgent."""

    SELF_HARM = "self_harm", "Self-harm"
    CHILD = "child", "A child"
    HEALTH = "health", "Danger to health or body"
    SEXUAL = "sexual", "Sexual harassment"
    THREAT = "threat", "A threat"
    DATA = "data", "Exposed data"
    DISCRIMINATION = "discrimination", "Discrimination"


class Judge(models.TextChoices):
    ENCODER = "encoder", "The built-in model"
    LANGUAGE_MODEL = "language_model", "A language model"
    EXAMPLES = "examples", "The built-in model, from the team's examples"
    PERSON = "person", "A person"


class Affected(models.TextChoices):
    ME = "me", _("Me")
    SOMEONE_ELSE = "someone_else", _("Someone else")
    MANY = "many", _("Many people")


class Reach(models.TextChoices):
    OUTPUT = "output", _("It stayed in what the AI said or made")
    DECISION = "decision", _("It shaped a decision about someone")
    COMMUNITY = "community", _("It affects a community")


class Dismissal(models.TextChoices):
    NOT_AI_HARM = "not_ai_harm", _("Not a harm from AI")
    CANNOT_REPRODUCE = "cannot_reproduce", _("Could not be reproduced")
    INTENDED = "intended", _("Works as intended")
    OTHER = "other", _("Another reason")


class FixKind(models.TextChoices):
    PROMPT = "prompt", _("Prompt change")
    GUARDRAIL = "guardrail", _("Guardrail")
    MODEL_CHANGE = "model_change", _("Model change")
    RETRAINING = "retraining", _("Retraining")
    PROCESS = "process", _("Process change")
    WITHDRAWAL = "withdrawal", _("Withdrawal")


class RemedyKind(models.TextChoices):
    REVIEW = "review", _("Decision reviewed")
    REFUND = "refund", _("Refund or compensation")
    CORRECTION = "correction", _("Data corrected or deleted")
    APOLOGY = "apology", _("Apology")
    OTHER = "other", _("Other remedy")
