"""Tables of the operator's language model: its trial, its use, and the merges that it proposes."""

from django.db import models

from core import clock
from supplychain.models import Deployment


class LanguageModel(models.Model):
    """A model that is or was set, with how it did in its trial and how it is answering."""

    class Use(models.TextChoices):
        SUMMARIES = "summaries", "Summaries"
        THEMES = "themes", "Themes and kinds"
        DANGERS = "dangers", "Dangers"
        MATCHING = "matching", "Matching reports to incidents"

    key = models.CharField(max_length=64, unique=True)  # a digest, since an address may hold a key
    tried_at = models.DateTimeField(null=True)
    scores = models.JSONField(default=dict)  # by use: [the encoder's, the model's]
    uses = models.JSONField(default=list)

    largest_batch = models.PositiveSmallIntegerField(default=1)  # that the trial allows
    batch = models.PositiveSmallIntegerField(default=1)  # smaller for a while after a failure
    failures = models.PositiveIntegerField(default=0)  # in a row
    paused_until = models.DateTimeField(null=True)
    error = models.CharField(max_length=200, blank=True)  # the last, in our own words
    error_at = models.DateTimeField(null=True)


class LanguageModelDay(models.Model):
    """What was asked of any language model on one day."""

    day = models.DateField(unique=True)
    requests = models.PositiveIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)
    read = models.PositiveIntegerField(default=0)
    matched = models.PositiveIntegerField(default=0)


class MergeProposal(models.Model):
    """That a language model takes two incidents for one, for a person to decide."""

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="+")
    source = models.ForeignKey("Incident", models.PROTECT, related_name="+")
    target = models.ForeignKey("Incident", models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=clock.now)
    answered_at = models.DateTimeField(null=True)  # it is kept, so that it is not made again

    class Meta:
        constraints = [models.UniqueConstraint("source", "target", name="proposed_once")]
