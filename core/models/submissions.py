"""The table of submitted forms, used to recognise one that is sent twice."""

from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """One form that took effect. Each hash takes in a random value that the server never keeps."""

    key = models.CharField(max_length=64, primary_key=True)  # of the page and what was sent
    content = models.CharField(max_length=64, blank=True, db_index=True)  # of the browser and that
    attempt = models.CharField(max_length=32)  # tells the request that got through from its copies
    event_id = models.BigIntegerField(null=True)  # the last that it logged
    is_answered = models.BooleanField(default=False)
    location = models.TextField(blank=True)  # where the answer led; empty if it was a page
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)
