"""Tables of applications for research access, and of researchers' API keys."""

from django.db import models

from core import clock
from core.models import Audited, User


class Application(Audited):
    """A user's request for research access, and the operator's ruling on it."""

    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    affiliation = models.CharField(max_length=200)
    purpose = models.TextField()
    made_at = models.DateTimeField(default=clock.now)

    approved = models.BooleanField(null=True)
    answer = models.TextField(blank=True)

    aspects = {
        "application": ("user_id", "affiliation", "purpose", "made_at"),
        "ruling": ("approved", "answer"),
    }

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "user", condition=models.Q(approved=None), name="one_open_application"
            )
        ]


class ResearchKey(Audited):
    """A researcher's API key. It works only while its holder is an approved researcher."""

    user = models.OneToOneField(User, models.PROTECT, related_name="+")
    secret_hash = models.CharField(max_length=64, unique=True)

    aspects = {"secret": ("user_id", "secret_hash")}
