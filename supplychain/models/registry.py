"""Tables of the registry."""

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower
from django.urls import reverse

from core import clock
from core.models import Audited, Organisation


class Sector(models.TextChoices):
    HIRING = "hiring", "Hiring and work"
    HOUSING = "housing", "Housing"
    CREDIT = "credit", "Credit and banking"
    EDUCATION = "education", "Education"
    HEALTH = "health", "Health"
    INSURANCE = "insurance", "Insurance"
    BENEFITS = "benefits", "Public services and benefits"
    JUSTICE = "justice", "Policing, borders and justice"
    INFRASTRUCTURE = "infrastructure", "Transport, energy and infrastructure"
    CONSUMER = "consumer", "Consumer services and media"
    OTHER = "other", "Other"


class AIModel(Audited):
    name = models.CharField(max_length=200)  # provider/name
    provider = models.ForeignKey(Organisation, models.PROTECT, related_name="ai_models")

    aspects = {"identity": ("name", "provider_id")}

    class Meta:
        verbose_name = "AI model"
        ordering = ["name"]
        constraints = [models.UniqueConstraint(Lower("name"), name="one_model_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.pk])


class Lineage(Audited):
    class Relation(models.TextChoices):
        FINETUNE = "finetune", "fine-tune"
        ADAPTER = "adapter", "adapter"
        QUANTISED = "quantised", "quantised copy"
        MERGE = "merge", "merge"

    child = models.ForeignKey(AIModel, models.PROTECT, related_name="parent_links")
    parent = models.ForeignKey(AIModel, models.PROTECT, related_name="child_links")
    relation = models.CharField(max_length=10, choices=Relation)

    aspects = {"link": ("child_id", "parent_id", "relation")}

    class Meta:
        constraints = [
            models.UniqueConstraint("child", "parent", name="one_link_a_pair"),
            models.CheckConstraint(condition=~Q(child=F("parent")), name="not_its_own_parent"),
        ]


class Deployment(Audited):
    slug = models.SlugField(max_length=80, unique=True)
    name = models.CharField(max_length=200)
    description = models.CharField(max_length=300, blank=True)
    sector = models.CharField(max_length=20, choices=Sector, blank=True)
    deployer = models.ForeignKey(Organisation, models.PROTECT, related_name="deployments")

    aspects = {"identity": ("slug", "name", "deployer_id"), "profile": ("description", "sector")}

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("deployment", args=[self.slug])


class Release(Audited):
    """Live from its first day until its last, or until a later release starts."""

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="releases")
    version = models.CharField(max_length=100, blank=True)
    starts_on = models.DateField(null=True)  # null: since before any report
    ends_on = models.DateField(null=True)
    recorded_at = models.DateTimeField(default=clock.now)
    ai_models: "models.ManyToManyField[AIModel, ModelUse]" = models.ManyToManyField(
        AIModel, through="ModelUse", related_name="releases"
    )

    aspects = {
        "identity": ("deployment_id", "version", "recorded_at"),
        "dates": ("starts_on", "ends_on"),
    }

    class Meta:
        ordering = [F("starts_on").asc(nulls_first=True), "id"]
        constraints = [
            models.UniqueConstraint("deployment", "version", name="one_release_a_version"),
            models.CheckConstraint(
                condition=Q(ends_on__gte=F("starts_on")), name="release_ends_after_it_starts"
            ),
        ]

    def __str__(self) -> str:
        return self.version or "Unversioned"


class ModelUse(Audited):
    release = models.ForeignKey(Release, models.PROTECT, related_name="uses")
    ai_model = models.ForeignKey(AIModel, models.PROTECT, related_name="uses")

    aspects = {"link": ("release_id", "ai_model_id")}

    class Meta:
        constraints = [models.UniqueConstraint("release", "ai_model", name="one_use_a_model")]
