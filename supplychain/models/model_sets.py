"""The table of the sets of models that reports trace to."""

from django.db import models

from supplychain.models.registry import AIModel


class ModelSet(models.Model):
    """The models that a report traces to. Reports share a set, so that counts can group by it."""

    # Its models' ids, as "3,17". So the log's digest of a report also covers what is in its set.
    id = models.CharField(primary_key=True, max_length=255)
    ai_models = models.ManyToManyField(AIModel, related_name="sets")

    @staticmethod
    def ids_in(key: str | None) -> frozenset[int]:
        return frozenset(map(int, key.split(","))) if key else frozenset()
