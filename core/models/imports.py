"""The table of files that were uploaded to be imported."""

import secrets
from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from core import clock
from core.models.audited import Audited


def new_token() -> str:
    return secrets.token_hex(16)


class Upload(Audited):
    """A file uploaded for import, and how the import went.

    Its rows may be reporters' words, so they stay in files that are soon deleted.
    """

    class State(models.TextChoices):
        DRAFT = "draft", "Not started"
        RUNNING = "running", "Importing"
        DONE = "done", "Done"
        FAILED = "failed", "Failed"
        DISCARDED = "discarded", "Discarded"

    owner = models.CharField(max_length=40, db_index=True)  # an actor's label
    importer = models.CharField(max_length=40)
    target = models.CharField(max_length=100, blank=True)
    uploaded_at = models.DateTimeField(default=clock.now)
    token = models.CharField(max_length=32, default=new_token)  # names its files

    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    ended_at = models.DateTimeField(null=True)
    rejected = models.PositiveIntegerField(default=0)

    # These may quote the file, and are cleared with it.
    name = models.CharField(max_length=200, blank=True)
    options = models.JSONField(default=dict)  # for `open_table`
    fault = models.TextField(blank=True)
    first_causes = models.JSONField(default=list)  # [[where, why], …]

    summary = models.CharField(max_length=500, blank=True)
    rows_read = models.PositiveIntegerField(default=0)
    rows = models.PositiveIntegerField(null=True)

    aspects = {
        "identity": ("owner", "importer", "target", "uploaded_at"),
        "state": ("state", "ended_at", "rejected"),
    }

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.pk])

    @property
    def has_rejects(self) -> bool:
        return self.rejects_path.exists()

    @staticmethod
    def folder() -> Path:
        return Path(settings.MEDIA_ROOT) / "imports"

    @property
    def path(self) -> Path:
        return self.folder() / self.token

    @property
    def rejects_path(self) -> Path:
        return self.folder() / f"{self.token}.rejected"
