"""The table of mail that is owed."""

from django.db import models


class Mail(models.Model):
    """A message until it is sent. Encrypted, since it may hold a reporter's address."""

    sealed = models.TextField()
    topic = models.CharField(max_length=40, blank=True, db_index=True)  # lets erasure find it
