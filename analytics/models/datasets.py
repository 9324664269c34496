"""Tables of frozen datasets. None of them holds a reporter's words."""

import hashlib
import zlib

from django.db import models
from django.urls import reverse

from core import clock
from core.models import Audited


class Dataset(Audited):
    """One numbered, frozen edition of the research data."""

    number = models.PositiveIntegerField(unique=True)
    frozen_at = models.DateTimeField(default=clock.now)
    descriptor = models.TextField()  # datapackage.json, which holds each file's hash

    aspects = {"content": ("number", "frozen_at", "descriptor")}

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.number])

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.descriptor.encode()).hexdigest()


class DatasetFile(Audited):
    """One compressed file of a dataset.

    It is kept in the database, so that a backup holds it and every web server finds it.
    """

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="files")
    path = models.CharField(max_length=40)
    sha256 = models.CharField(max_length=64)
    packed = models.BinaryField()

    aspects = {"content": ("dataset_id", "path", "sha256")}

    class Meta:
        constraints = [models.UniqueConstraint("dataset", "path", name="one_file_a_path")]

    @property
    def content(self) -> bytes:
        return zlib.decompress(self.packed)

    @classmethod
    def first_fault(cls) -> str:
        for file in cls.objects.select_related("dataset").iterator(1):
            try:
                if hashlib.sha256(file.content).hexdigest() == file.sha256:
                    continue
            except zlib.error:
                pass
            return f"Dataset {file.dataset.number}: {file.path} differs from its hash."
        return ""


class GroupTable(Audited):
    """One quarter's group counts, fixed when first published, so two datasets never differ."""

    quarter = models.CharField(max_length=7, unique=True)  # such as 2026-Q3
    cells = models.JSONField()  # [[deployment id, harm, attribute, group, count or null], …]

    aspects = {"content": ("quarter", "cells")}
