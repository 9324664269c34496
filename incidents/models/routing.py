"""The table of routings that wait for the operator to look at them again."""

from django.db import models

from supplychain.models import Deployment


class RoutingDoubt(models.Model):
    """A past routing that may be wrong or may reveal a reporter's words.

    `routing.upgrade_repairs` creates it, and it is deleted once the operator has reviewed it.
    """

    class Reason(models.TextChoices):
        COPIED = "copied", "Its public name is what the reporter typed."
        NAME = "name", "Its public name may have been taken from the report."
        REPLACED = "replaced", "Its public name held the reporter's own words, and was replaced."
        MISFILED = "misfiled", "The report names another product, which had the same slug."

    report = models.ForeignKey("incidents.Report", models.PROTECT, related_name="routing_doubts")
    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="+")
    reason = models.CharField(max_length=10, choices=Reason)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("report", "deployment", name="one_routing_doubt")]
