"""Tables of the registry."""

from datetime import date, datetime
from typing import Any, ClassVar

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import formats

from core import clock
from core.models import Audited, Organisation
from supplychain import versions
from supplychain.periods import Period, period_on, periods_of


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
    withdrawn_at = models.DateTimeField(null=True)  # as recorded by mistake

    aspects = {"identity": ("name", "provider_id"), "withdrawal": ("withdrawn_at",)}

    class Meta:
        verbose_name = "AI model"
        ordering = ["name"]
        constraints = [models.UniqueConstraint(Lower("name"), name="one_model_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.pk])


class Party(models.TextChoices):
    DEPLOYER = "deployer", "the deployer"
    PROVIDER = "provider", "the provider"
    OPERATOR = "operator", "the operator"
    IMPORT = "import", "an import"


class Link(Audited):
    """A claim that a model or a release is built on a model.

    Reports are traced through a link even while it is disputed.
    """

    class Standing(models.TextChoices):
        ASSERTED = "asserted"
        CONFIRMED = "confirmed"
        DISPUTED = "disputed"

    asserted_as = models.CharField(max_length=10, choices=Party, default=Party.OPERATOR)
    asserted_by = models.ForeignKey(Organisation, models.PROTECT, null=True, related_name="+")
    asserted_at = models.DateTimeField(default=clock.now)
    standing = models.CharField(max_length=10, choices=Standing, default=Standing.ASSERTED)

    kind: ClassVar[str]  # in addresses
    aspects = {
        "assertion": ("asserted_as", "asserted_by_id", "asserted_at"),
        "standing": ("standing",),
    }

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        return reverse("link", args=[self.kind, self.pk])


class Lineage(Link):
    """A claim that one model derives from another."""

    class Relation(models.TextChoices):
        FINETUNE = "finetune", "fine-tune"
        ADAPTER = "adapter", "adapter"
        QUANTISED = "quantised", "quantised copy"
        MERGE = "merge", "merge"
        UNSTATED = "unstated", "derivative"

    child = models.ForeignKey(AIModel, models.PROTECT, related_name="parent_links")
    parent = models.ForeignKey(AIModel, models.PROTECT, related_name="child_links")
    relation = models.CharField(max_length=10, choices=Relation)

    kind = "lineage"
    aspects = {**Link.aspects, "link": ("child_id", "parent_id", "relation")}

    class Meta:
        constraints = [
            models.UniqueConstraint("child", "parent", name="one_link_a_pair"),
            models.CheckConstraint(condition=~Q(child=F("parent")), name="not_its_own_parent"),
        ]

    def __str__(self) -> str:
        return f"{self.child} derives from {self.parent}"

    @property
    def ends(self) -> dict[str, Any]:
        return {"child_id": self.child_id, "release_id": None, "ai_model_id": self.parent_id}

    @property
    def subject(self) -> AIModel:
        return self.child

    @property
    def sides(self) -> tuple[Organisation, Organisation]:
        """Who builds on the model, and who provides it."""
        return self.child.provider, self.parent.provider


class Deployment(Audited):
    """A product or service in which an organisation uses AI."""

    class Stage(models.TextChoices):
        IN_USE = "in_use", "In use"
        PLANNED = "planned", "Not yet in use"
        RETIRED = "retired", "Retired"

    slug = models.SlugField(max_length=80, unique=True)
    name = models.CharField(max_length=200)
    description = models.CharField(max_length=300, blank=True)
    sector = models.CharField(max_length=20, choices=Sector, blank=True)
    deployer = models.ForeignKey(Organisation, models.PROTECT, related_name="deployments")
    stage = models.CharField(max_length=10, choices=Stage, blank=True)
    inventory_key = models.CharField(max_length=64, blank=True)  # finds its row in the next import
    is_edited = models.BooleanField(default=False)  # by a person, whom no import overrules

    aspects = {
        "identity": ("slug", "name", "deployer_id"),
        "profile": ("description", "sector", "stage", "is_edited"),
        "origin": ("inventory_key",),
    }

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("deployment", args=[self.slug])


class StandingReleases(models.Manager["Release"]):
    def get_queryset(self) -> models.QuerySet["Release"]:
        return super().get_queryset().filter(withdrawn_at=None)


class Release(Audited):
    """One version of a deployment.

    It is live from its first day until its last, or until a later release starts.
    """

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="releases")
    version = models.CharField(max_length=100, blank=True)
    starts_on = models.DateField(null=True)  # null: since before any report
    ends_on = models.DateField(null=True)
    recorded_at = models.DateTimeField(default=clock.now)
    ai_models: "models.ManyToManyField[AIModel, ModelUse]" = models.ManyToManyField(
        AIModel, through="ModelUse", related_name="releases"
    )
    # Each {"since", "models", "recorded_at"}, oldest first. Empty: all its models, all its life.
    model_changes = models.JSONField(default=list)
    withdrawn_at = models.DateTimeField(null=True)  # as recorded by mistake

    objects = StandingReleases()
    with_withdrawn = models.Manager["Release"]()

    aspects = {
        "identity": ("deployment_id", "version", "recorded_at"),
        "dates": ("starts_on", "ends_on"),
        "models": ("model_changes",),
        "withdrawal": ("withdrawn_at",),
    }

    class Meta:
        ordering = [F("starts_on").asc(nulls_first=True), "id"]
        constraints = [
            models.UniqueConstraint(
                "deployment",
                "version",
                condition=Q(withdrawn_at=None),
                name="one_release_a_version",
            ),
            models.CheckConstraint(
                condition=Q(ends_on__gte=F("starts_on")), name="release_ends_after_it_starts"
            ),
        ]

    def __str__(self) -> str:
        return self.version or "Unversioned"

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.pk])

    @property
    def title(self) -> str:
        return f"{self.deployment} {self.version}".strip()

    def precedes(self, other: "Release") -> bool:
        """Whether this release is earlier: by version, else first day, else order of recording."""
        if order := versions.compare(self.version, other.version):
            return order < 0
        if self.starts_on and other.starts_on and self.starts_on != other.starts_on:
            return self.starts_on < other.starts_on
        return self.pk < other.pk

    @property
    def model_changed_on(self) -> date | None:
        since = periods_of(self.model_changes, ())[-1].since
        return since.date() if since else None

    @property
    def periods(self) -> list[Period]:
        return periods_of(self.model_changes, [model.pk for model in self.ai_models.all()])

    def period_on(self, day: date) -> Period:
        return period_on(self.periods, day)

    def models_in(self, period: Period) -> list[AIModel]:
        return [model for model in self.ai_models.all() if model.pk in period.model_ids]

    @property
    def current_models(self) -> list[AIModel]:
        """The models that the release runs now. `ai_models` also holds its earlier ones."""
        return self.models_in(self.period_on(max(clock.today(), self.starts_on or date.min)))


class Modification(models.TextChoices):
    FINE_TUNING = "fine_tuning", "Fine-tuning"
    SYSTEM_PROMPT = "system_prompt", "System prompt"
    RETRIEVAL = "retrieval", "Retrieval"
    GUARDRAILS = "guardrails", "Guardrails"
    SAMPLING = "sampling", "Sampling settings"


class ModelUse(Link):
    """A claim that a release runs on a model, and how the deployer modified that model."""

    release = models.ForeignKey(Release, models.PROTECT, related_name="uses")
    ai_model = models.ForeignKey(AIModel, models.PROTECT, related_name="uses")
    host = models.ForeignKey(Organisation, models.PROTECT, null=True, related_name="hosted")
    # Each {"kind": a Modification, "description", "users_can_alter"}. Null: not stated.
    modifications = models.JSONField(null=True)
    is_substantial = models.BooleanField(default=False)  # either makes the deployer a provider
    is_offered = models.BooleanField(default=False)

    kind = "use"
    aspects = {
        **Link.aspects,
        "link": ("release_id", "ai_model_id"),
        "setup": ("host_id", "modifications", "is_substantial", "is_offered"),
    }

    class Meta:
        constraints = [models.UniqueConstraint("release", "ai_model", name="one_use_a_model")]

    def __str__(self) -> str:
        return f"{self.release.title} runs on {self.ai_model}"

    @property
    def ends(self) -> dict[str, Any]:
        return {"child_id": None, "release_id": self.release_id, "ai_model_id": self.ai_model_id}

    @property
    def subject(self) -> Release:
        return self.release

    @property
    def when(self) -> str:
        """When its release has run the model, if not all its life."""
        if not self.release.model_changes:
            return ""
        spans: list[list[datetime | None]] = []
        for period in periods_of(self.release.model_changes, [self.ai_model_id]):
            if period.model_ids and spans and spans[-1][1] == period.since:
                spans[-1][1] = period.until
            elif period.model_ids:
                spans.append([period.since, period.until])
        words = (
            " ".join(
                f"{word} {formats.date_format(moment.date())}"
                for word, moment in zip(("from", "until"), span, strict=True)
                if moment
            )
            for span in spans
        )
        return ", and ".join(words)

    @property
    def changes(self) -> list[str]:
        """Each modification in words."""
        return [
            f"{Modification(item['kind']).label}: {item['description']} "
            f"(users {'can' if item['users_can_alter'] else 'cannot'} alter it)"
            for item in self.modifications or []
        ]

    @property
    def sides(self) -> tuple[Organisation, Organisation]:
        return self.release.deployment.deployer, self.ai_model.provider


class LinkNote(Audited):
    """One entry in a link's public history.

    It names the link by its two ends, so that it outlasts the link's removal.
    """

    class Kind(models.TextChoices):
        CONFIRMED = "confirmed"
        DISPUTED = "disputed"
        DESCRIBED = "described"
        REMOVED = "removed"

    child = models.ForeignKey(AIModel, models.PROTECT, null=True, related_name="link_notes")
    release = models.ForeignKey(Release, models.PROTECT, null=True, related_name="link_notes")
    ai_model = models.ForeignKey(AIModel, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    # Null: the operator.
    organisation = models.ForeignKey(Organisation, models.PROTECT, null=True, related_name="+")
    text = models.TextField(blank=True)
    made_at = models.DateTimeField(default=clock.now)

    aspects = {
        "note": ("child_id", "release_id", "ai_model_id", "kind", "text", "made_at"),
        "author": ("organisation_id",),
    }

    class Meta:
        ordering = ["pk"]


class Amendment(Audited):
    """A public entry in the history of a release or a model: what it said, and what it says now."""

    class Kind(models.TextChoices):
        VERSION = "version", "Version corrected"
        NAME = "name", "Name corrected"
        MODELS = "models", "Models corrected"
        CHANGE = "change", "Change of model"
        REDATED = "redated", "Day of a change of model corrected"
        WITHDRAWN = "withdrawn", "Withdrawn"
        RESTORED = "restored", "Restored"

    release = models.ForeignKey(Release, models.PROTECT, null=True, related_name="amendments")
    ai_model = models.ForeignKey(AIModel, models.PROTECT, null=True, related_name="amendments")
    kind = models.CharField(max_length=10, choices=Kind)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    # Null: the operator.
    organisation = models.ForeignKey(Organisation, models.PROTECT, null=True, related_name="+")
    made_at = models.DateTimeField(default=clock.now)

    aspects = {
        "content": ("release_id", "ai_model_id", "kind", "before", "after", "reason", "made_at"),
        "author": ("organisation_id",),
    }

    class Meta:
        ordering = ["pk"]
