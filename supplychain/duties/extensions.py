"""The reason for a tier is public, and may quote a report."""

from django.urls import reverse

from core.erasure import Page, Quoting
from supplychain.models.duties import Assessment


def _tier_page(row: Assessment) -> Page:
    return Page(reverse("tier", args=[row.deployment.slug]))


QUOTING = Quoting(Assessment, ["reason"], deployment="deployment", page=_tier_page)
