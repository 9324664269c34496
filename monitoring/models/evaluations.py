"""Tables of the register of evaluations. Nothing in them is ever edited or deleted."""

import json
from typing import Any

from django.db import models
from django.db.models import Q
from django.urls import reverse

from core import clock
from core.models import Audited, User
from incidents.models import Fix, Incident
from monitoring.engine import outcomes
from supplychain.models import AIModel, Deployment, Release


class Stage(models.TextChoices):
    BEFORE = "before", "Before deployment"
    AFTER = "after", "After deployment"


class Data(models.TextChoices):
    NATURAL = "natural", "Natural data"
    SYNTHETIC = "synthetic", "Synthetic data"


class Party(models.TextChoices):
    INSIDER = "insider", "Insiders"
    OUTSIDER = "outsider", "Outsiders"


class Level(models.IntegerChoices):
    MODEL = 1, "model"
    SYSTEM = 2, "system"
    SOCIETY = 3, "society"


class Standing(models.TextChoices):
    """The author's relation to the evaluated system, when they recorded the evaluation."""

    OWNER = "owner", "its owner"
    AUDITOR = "auditor", "an outside auditor"
    RESEARCHER = "researcher", "an approved researcher"
    OPERATOR = "operator", "the operator"


class Measure(models.TextChoices):
    RATIO = outcomes.RATIO, "Impact ratio"
    HARM = outcomes.HARM, "Rate of harm"


class Finding(models.TextChoices):
    BREACH = outcomes.BREACH, "Breaches the threshold"
    WITHIN = outcomes.WITHIN, "Within the threshold"
    UNCLEAR = outcomes.UNCLEAR, "Too uncertain to say"


def name_of(subject: AIModel | Release) -> str:
    if isinstance(subject, AIModel):
        return subject.name
    return f"{subject.deployment} {subject.version}".strip()


class Statement(Audited):
    """The abstract base of `Protocol` and `Evaluation`."""

    ai_model = models.ForeignKey(AIModel, models.PROTECT, null=True, related_name="+")
    deployment = models.ForeignKey(Deployment, models.PROTECT, null=True, related_name="+")
    title = models.CharField(max_length=200)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    standing = models.CharField(max_length=10, choices=Standing)
    recorded_at = models.DateTimeField(default=clock.now)
    is_public = models.BooleanField(default=False)

    # How an outcome audit is judged.
    measure = models.CharField(max_length=5, choices=Measure, blank=True)
    threshold = models.FloatField(null=True)
    reference = models.CharField(max_length=100, blank=True)
    expected = models.JSONField(default=list)

    aspects = {
        "identity": (
            "ai_model_id",
            "deployment_id",
            "title",
            "author_id",
            "standing",
            "recorded_at",
        ),
        "rule": ("measure", "threshold", "reference", "expected"),
        "audience": ("is_public",),
    }

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(
                condition=Q(ai_model=None) ^ Q(deployment=None), name="%(class)s_has_one_subject"
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def scope(self) -> Any:
        """The model or the deployment."""
        return self.ai_model or self.deployment

    @property
    def party(self) -> Party:
        return Party.INSIDER if self.standing == Standing.OWNER else Party.OUTSIDER

    @property
    def by(self) -> str:
        if self.standing != Standing.OWNER:
            return self.get_standing_display()
        return str(self.ai_model.provider if self.ai_model else self.scope.deployer)

    @property
    def rule(self) -> outcomes.Rule:
        return outcomes.Rule(self.measure, self.threshold or 0, self.reference, self.expected)


class Protocol(Statement):
    """A plan, logged before its results. It covers a model, or any release of a deployment."""

    plan = models.TextField()
    planned_runs = models.PositiveSmallIntegerField(default=1)

    aspects = {**Statement.aspects, "plan": ("plan", "planned_runs")}

    def get_absolute_url(self) -> str:
        return reverse("protocol", args=[self.pk])


class Evaluation(Statement):
    class Method(models.TextChoices):
        OTHER = "other", "Evaluation"
        CARD = "card", "Fairness Card"
        OUTCOMES = "outcomes", "Outcome audit"
        RETEST = "retest", "Retest"

    release = models.ForeignKey(Release, models.PROTECT, null=True, related_name="+")
    method = models.CharField(max_length=8, choices=Method, default=Method.OTHER)
    stage = models.CharField(max_length=6, choices=Stage)
    data = models.CharField(max_length=9, choices=Data)
    level = models.PositiveSmallIntegerField(choices=Level)
    performed_on = models.DateField()
    summary = models.TextField(blank=True)
    link = models.URLField(max_length=500, blank=True)

    protocol = models.ForeignKey(Protocol, models.PROTECT, null=True, related_name="runs")
    was_planned = models.BooleanField(default=False)  # its protocol came before its results

    sha256 = models.CharField(max_length=64, blank=True)  # of the file, which is not kept
    # JSON as text: PostgreSQL's jsonb would reorder a card's keys and respell its numbers.
    content = models.TextField(blank=True)
    finding = models.CharField(max_length=7, choices=Finding, blank=True)

    retracted_at = models.DateTimeField(null=True)
    retraction = models.TextField(blank=True)

    aspects = {
        **Statement.aspects,
        "entry": (
            "release_id",
            "method",
            "stage",
            "data",
            "level",
            "performed_on",
            "summary",
            "link",
            "protocol_id",
            "was_planned",
        ),
        "results": ("sha256", "content", "finding"),
        "retraction": ("retracted_at", "retraction"),
    }

    def get_absolute_url(self) -> str:
        return reverse("evaluation", args=[self.pk])

    @property
    def subject(self) -> Any:
        """The model or the release."""
        return self.ai_model or self.release

    @property
    def subject_name(self) -> str:
        return name_of(self.subject)

    @property
    def tally(self) -> outcomes.Tally:
        return outcomes.Tally.load(json.loads(self.content))


class Retest(Audited):
    """An incident's cases, run on two releases. Its evaluation is of the later one."""

    class Outcome(models.TextChoices):
        PASSED = "passed", "Passed"
        FAILED = "failed", "Failed: a case fails on the later release"
        INCOMPLETE = "incomplete", "Incomplete: some cases have no result"
        NOT_REPRODUCED = "not_reproduced", "Proves nothing: too few cases failed before"

    class Weight(models.TextChoices):
        OUTSIDE = "outside", "Outside evidence on the fix"
        SELF_REPORTED = "self_reported", "Self-reported: only an outside auditor's retest verifies"
        OFF_FIX = "off_fix", "No evidence on a fix: its releases do not lie either side of one"
        SECOND_TRY = "second_try", "Does not verify: an earlier retest of this fix failed"

    evaluation = models.OneToOneField(Evaluation, models.PROTECT, related_name="retest")
    incident = models.ForeignKey(Incident, models.PROTECT, related_name="+")
    fix = models.ForeignKey(Fix, models.PROTECT, null=True, related_name="+")
    before = models.ForeignKey(Release, models.PROTECT, related_name="+")
    # [report id, failed before, failed after], with null where there is no result. No words.
    cases = models.JSONField()
    outcome = models.CharField(max_length=14, choices=Outcome)
    weight = models.CharField(max_length=13, choices=Weight)

    aspects = {
        "results": (
            "evaluation_id",
            "incident_id",
            "fix_id",
            "before_id",
            "cases",
            "outcome",
            "weight",
        )
    }

    def get_absolute_url(self) -> str:
        return f"{reverse('retests', args=[self.incident_id])}#retest-{self.pk}"

    @property
    def verifies(self) -> bool:
        return self.outcome == self.Outcome.PASSED and self.weight == self.Weight.OUTSIDE

    @property
    def failed_before(self) -> list[int]:
        return [report for report, before, _ in self.cases if before]

    @property
    def failed_after(self) -> list[int]:
        return [report for report, _, after in self.cases if after]

    @property
    def untested(self) -> list[int]:
        return [report for report, *results in self.cases if None in results]
