"""Tables of disclosures and risk tiers. A change adds a row, so the last row is in force."""

from django.db import models
from django.db.models import Q

from core import clock
from core.models import Audited, Organisation
from supplychain.models.registry import Deployment


class Tier(models.IntegerChoices):
    LOW = 1
    MODERATE = 2
    HIGH = 3


class Audience(models.TextChoices):
    """Widest first. Each includes those that follow it."""

    PUBLIC = "public", "Everyone"
    RESEARCHERS = "researchers", "Researchers and auditors"
    AUDITORS = "auditors", "Auditors"


class Source(models.TextChoices):
    DEPLOYER = "deployer", "the deployer"
    OPERATOR = "operator", "the operator"


class Assessment(Audited):
    """All that decides a tier, after one change to the four answers or to the operator's ruling."""

    class Severity(models.TextChoices):
        MINOR = "minor", "Minor: a nuisance or small loss that is soon put right"
        SERIOUS = "serious", "Serious: a lost job, home, loan, school place, or privacy"
        GRAVE = "grave", "Grave: to life, health or liberty, or beyond repair"

    class Reach(models.TextChoices):
        SMALL = "small", "Under 10,000 people a year"
        MEDIUM = "medium", "10,000 to a million people a year"
        LARGE = "large", "Over a million people a year"

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="assessments")
    recorded_at = models.DateTimeField(default=clock.now)
    source = models.CharField(max_length=10, choices=Source)

    # Empty where the operator ruled on a deployment that nobody had assessed.
    severity = models.CharField(max_length=10, choices=Severity, blank=True)
    is_unavoidable = models.BooleanField(default=False)
    reach = models.CharField(max_length=10, choices=Reach, blank=True)
    hits_disadvantaged = models.BooleanField(default=False)

    is_overruled = models.BooleanField(default=False)
    reason = models.TextField(blank=True)  # the operator's
    tier = models.PositiveSmallIntegerField(choices=Tier, null=True)  # null: the default applies
    tier_before = models.PositiveSmallIntegerField(choices=Tier)

    aspects = {
        "identity": ("deployment_id", "recorded_at", "source"),
        "answers": ("severity", "is_unavoidable", "reach", "hits_disadvantaged"),
        "outcome": ("is_overruled", "reason", "tier", "tier_before"),
    }

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=~Q(is_overruled=True, reason=""), name="overruling_has_a_reason"
            )
        ]


class Disclosure(Audited):
    """One version of what a provider says of itself, or a deployer of one deployment."""

    provider = models.ForeignKey(
        Organisation, models.PROTECT, null=True, related_name="disclosures"
    )
    deployment = models.ForeignKey(
        Deployment, models.PROTECT, null=True, related_name="disclosures"
    )
    version = models.PositiveIntegerField()
    recorded_at = models.DateTimeField(default=clock.now)
    by_operator = models.BooleanField()
    texts = models.JSONField()  # by field; only those that are disclosed
    audiences = models.JSONField()  # by field; public where there is none

    aspects = {
        "identity": ("provider_id", "deployment_id", "version", "recorded_at", "by_operator"),
        "content": ("texts", "audiences"),
    }

    class Meta:
        ordering = ["version"]
        constraints = [
            models.UniqueConstraint("provider", "version", name="one_provider_disclosure"),
            models.UniqueConstraint("deployment", "version", name="one_deployment_disclosure"),
            models.CheckConstraint(
                condition=Q(provider=None) ^ Q(deployment=None), name="disclosure_has_one_subject"
            ),
        ]


class BaseRates(Audited):
    """The make-up of a deployment's users. Kept apart, for auditors and signals."""

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="base_rates")
    version = models.PositiveIntegerField()
    recorded_at = models.DateTimeField(default=clock.now)
    source = models.CharField(max_length=10, choices=Source)
    shares = models.JSONField()  # such as {"gender=woman": 0.4}
    basis = models.TextField()  # how they were counted

    aspects = {
        "identity": ("deployment_id", "version", "recorded_at", "source"),
        "content": ("shares", "basis"),
    }

    class Meta:
        ordering = ["version"]
        constraints = [models.UniqueConstraint("deployment", "version", name="one_base_rates")]
