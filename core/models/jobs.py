"""Tables of work that is owed, and of how often clients have asked for it."""

from django.db import models
from django.utils import timezone


class Job(models.Model):
    """One piece of owed work. The row is deleted only once the work is done."""

    class State(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        FAILED = "failed"

    kind = models.CharField(max_length=40)
    key = models.CharField(max_length=80, blank=True)
    lane = models.CharField(max_length=125)
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    run_after = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    lease = models.CharField(max_length=32, blank=True)
    lease_until = models.DateTimeField(null=True)
    error = models.CharField(max_length=300, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "run_after"]),
            models.Index(fields=["kind", "key"]),
        ]
        constraints = [
            models.UniqueConstraint(
                "lane", condition=models.Q(state="running"), name="one_running_job_a_lane"
            )
        ]


class RateCount(models.Model):
    """Requests by one client in one window. The key is a keyed hash of both."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField(db_index=True)
