"""The table of what was read from each report."""

from typing import Any

from django.db import models
from django.db.models import Q

from incidents.choices import Judge, Kind


class ReportAssessment(models.Model):
    """What one report is about. Its gravity is on the report, and its urgency on the safety list.

    It can be computed again, so it is not logged. It holds no words: a sentence is a place in the
    masked texts, as `[key, start, end]`, where a key is like `text` or `transcript.3`.
    """

    class Match(models.TextChoices):
        OWED = "owed"
        PLACED = "placed"  # by a language model, so that settling leaves it there
        LEFT = "left"  # to the encoder, or to people

    report = models.OneToOneField(
        "Report", models.PROTECT, primary_key=True, related_name="assessment"
    )
    reader = models.CharField(max_length=40)  # another name than the present: to be read again

    kind = models.CharField(max_length=7, choices=Kind)
    theme = models.CharField(max_length=60, blank=True)  # the main one
    themes = models.JSONField(default=list)  # all, the main one first
    judge = models.CharField(max_length=14, choices=Judge, default=Judge.ENCODER)  # of those
    # The built-in model's own reading, which comes back if the examples that replaced it go.
    encoder_kind = models.CharField(max_length=7, choices=Kind, blank=True, default="")
    encoder_themes = models.JSONField(default=list)
    problem_at = models.JSONField(default=list)
    says_nothing = models.BooleanField(default=False)

    # How far a language model has come with it.
    is_read_by_model = models.BooleanField(default=False)
    match = models.CharField(max_length=6, choices=Match, default=Match.OWED)
    model_attempts = models.PositiveSmallIntegerField(default=0)  # that gave nothing usable

    # Kind and themes stay, as the anonymous mark's counts do.
    ERASED: dict[str, Any] = {"problem_at": [], "is_read_by_model": True, "match": Match.LEFT}

    class Meta:
        indexes = [
            models.Index("report", condition=Q(is_read_by_model=False), name="unread_by_model"),
            models.Index(
                "report",
                condition=Q(is_read_by_model=True, match="owed"),
                name="unmatched_by_model",
            ),
            models.Index(
                "model_attempts", condition=Q(model_attempts__gt=0), name="model_failed_on"
            ),
        ]
