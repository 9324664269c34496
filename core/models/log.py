"""Tables of the event log. Triggers keep all but `Unsealed` append-only."""

from django.db import models


class Event(models.Model):
    """One logged action: who did what, and when."""

    kind = models.CharField(max_length=60)
    actor = models.CharField(max_length=40)
    claimed_at = models.DateTimeField()
    recorded_at = models.DateTimeField()
    data = models.JSONField()  # ids, numbers and fixed words only
    mac = models.CharField(max_length=64, db_index=True)  # guards it until it is in the tree

    class Meta:
        ordering = ["id"]


class Entry(models.Model):
    """Links an event to one record, with the digests of the aspects that it changed."""

    event = models.ForeignKey(Event, models.PROTECT, related_name="entries")
    model = models.CharField(max_length=60)
    record_id = models.BigIntegerField()
    kind = models.CharField(max_length=60, db_default="")  # its event's, to be found without it
    digests = models.JSONField(null=True)  # by aspect; empty if only concerned; null if deleted

    class Meta:
        indexes = [models.Index(fields=["model", "record_id", "kind", "event"])]


class Unsealed(models.Model):
    """An event that waits for its place in the tree, so that writers need no global lock."""

    event = models.OneToOneField(Event, models.PROTECT, primary_key=True, related_name="unsealed")


class Node(models.Model):
    """A Merkle tree node: the root of 2**level leaves. Level 0 holds the events."""

    level = models.PositiveSmallIntegerField()
    index = models.BigIntegerField()
    hash = models.CharField(max_length=64)
    event = models.OneToOneField(Event, models.PROTECT, null=True, related_name="leaf")

    class Meta:
        constraints = [models.UniqueConstraint("level", "index", name="one_node_a_place")]


class Checkpoint(models.Model):
    """The signed size and root hash of the log at one moment."""

    size = models.BigIntegerField(unique=True)
    note = models.TextField()  # a C2SP signed note
