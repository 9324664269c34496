"""The table of audit grants."""

from django.db import models

from core.models import Audited, User
from supplychain.models import Deployment


class Grant(Audited):
    """Lets an auditor read one deployment's reports and incidents, through the day `until`."""

    auditor = models.ForeignKey(User, models.PROTECT, related_name="grants")
    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="grants")
    until = models.DateField()

    aspects = {"scope": ("auditor_id", "deployment_id", "until")}
