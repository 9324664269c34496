"""Tables of vectors, and of how people have corrected the grouping."""

from datetime import timedelta

from django.db import models

from core import clock
from core.models import Audited
from supplychain.models import Deployment


class Embedding(models.Model):
    """A report's masked text and summary as float32 vectors. Never exported."""

    report = models.OneToOneField("Report", models.PROTECT, related_name="embedding")
    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="+", db_index=False)
    encoder = models.CharField(max_length=300)
    vector = models.BinaryField()
    summary_vector = models.BinaryField(null=True)
    sketch = models.BinaryField()
    says_nothing = models.BooleanField()

    class Meta:
        # It holds all that `grouping.index` reads, which so never passes over the vectors.
        indexes = [models.Index(fields=["deployment", "id", "report", "sketch"])]


class Settled(models.Model):
    """The last embedding that the full regrouping ("settling") of a deployment has seen."""

    deployment = models.OneToOneField(Deployment, models.PROTECT, related_name="+")
    through = models.BigIntegerField(default=0)


class EncoderReference(models.Model):
    """What grouping needs to know of an encoder, kept so that pages need not load it."""

    encoder = models.CharField(max_length=300, primary_key=True)
    data = models.BinaryField()


class Correction(Audited):
    """A person's merge, split or move, with what it takes to undo it."""

    class Kind(models.TextChoices):
        MERGE = "merge"
        SPLIT = "split"
        MOVE = "move"

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="corrections")
    kind = models.CharField(max_length=5, choices=Kind)
    target = models.ForeignKey("Incident", models.PROTECT, related_name="corrections")
    origins = models.JSONField()  # [[report id, its former incident's id or null], …]
    emptied = models.JSONField()  # ids of the incidents that this made into redirects
    inherited = models.JSONField()  # what the target took over from them: {field: [old, new]}
    last_evidence = models.BigIntegerField()  # the id of the newest evidence that came before it
    made_at = models.DateTimeField(default=clock.now)
    undone_at = models.DateTimeField(null=True)

    aspects = {
        "content": (
            "kind",
            "target_id",
            "origins",
            "emptied",
            "inherited",
            "last_evidence",
            "made_at",
        ),
        "undoing": ("undone_at",),
    }

    @property
    def is_recent(self) -> bool:
        return clock.now() - self.made_at < timedelta(minutes=15)


class PassedOver(Audited):
    """A report that was offered for an incident, and left unticked."""

    incident = models.ForeignKey("Incident", models.PROTECT, related_name="passed_over")
    report = models.ForeignKey("Report", models.PROTECT, related_name="+")

    aspects = {"link": ("incident_id", "report_id")}

    class Meta:
        constraints = [models.UniqueConstraint("incident", "report", name="passed_over_once")]
