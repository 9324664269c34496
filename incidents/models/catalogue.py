"""Tables of what other catalogues have recorded. None of it is a report or an incident."""

from django.db import models
from django.urls import reverse

from core.models import Audited, Organisation
from incidents.choices import Domain
from supplychain.models import Sector


class Catalogue(models.TextChoices):
    """In order of precedence: of two entries about one event, the later points at the earlier."""

    AIID = "aiid", "AI Incident Database"
    AIAAIC = "aiaaic", "AIAAIC Repository"
    AVID = "avid", "AI Vulnerability Database"
    SAMPLE = "sample", "Fictional sample"


class CatalogueEntry(Audited):
    """An incident as an outside catalogue describes it."""

    class Basis(models.TextChoices):
        REFERENCE = "reference", "one cites the other"
        LINK = "link", "both cite the same page"
        MEANING = "meaning", "judged by a model from their words"

    source = models.CharField(max_length=10, choices=Catalogue)
    source_id = models.CharField(max_length=60)
    link = models.URLField(max_length=1000, blank=True)
    licence = models.CharField(max_length=60)
    credit = models.CharField(max_length=500)

    # As the source gives them.
    title = models.CharField(max_length=500)
    description = models.TextField(blank=True)
    occurred_on = models.DateField(null=True)
    year = models.PositiveSmallIntegerField(null=True)  # of `occurred_on`, or the first of a range
    domain = models.PositiveSmallIntegerField(choices=Domain, null=True)
    subdomain = models.CharField(max_length=200, blank=True)
    harms = models.JSONField(default=list)  # the source's own labels
    sectors = models.JSONField(default=list)  # likewise
    systems = models.JSONField(default=list)
    deployer_names = models.JSONField(default=list)
    developer_names = models.JSONField(default=list)
    references = models.JSONField(default=list)  # addresses of pages that it cites

    # Worked out from those.
    sector = models.CharField(max_length=20, choices=Sector, blank=True)
    deployers = models.ManyToManyField(Organisation, related_name="catalogued_as_deployer")
    developers = models.ManyToManyField(Organisation, related_name="catalogued_as_developer")
    duplicate_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="duplicates")
    same_as = models.ForeignKey("self", models.SET_NULL, null=True, related_name="matches")
    match_basis = models.CharField(max_length=10, choices=Basis, blank=True)
    words = models.TextField(blank=True)  # all that a search looks in, folded
    vector = models.BinaryField(null=True)  # float32, of unit length
    encoder = models.CharField(max_length=300, blank=True, db_index=True)
    suggested_domain = models.PositiveSmallIntegerField(choices=Domain, null=True)

    aspects = {
        "identity": ("source", "source_id"),
        "content": (
            "link",
            "licence",
            "credit",
            "title",
            "description",
            "occurred_on",
            "year",
            "domain",
            "subdomain",
            "harms",
            "sectors",
            "systems",
            "deployer_names",
            "developer_names",
            "references",
        ),
    }

    class Meta:
        verbose_name_plural = "catalogue entries"
        constraints = [models.UniqueConstraint("source", "source_id", name="one_entry_an_id")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("catalogue_entry", args=[self.source, self.source_id])

    @property
    def when(self) -> str:
        return str(self.occurred_on or self.year or "")


class CatalogueRuling(Audited):
    """An AIID editor's classification of an entry, or note that it is a duplicate.

    These come in separate files, which may be imported before the entry itself.
    """

    source_id = models.CharField(max_length=60, unique=True)
    domain = models.PositiveSmallIntegerField(choices=Domain, null=True)
    subdomain = models.CharField(max_length=200, blank=True)
    duplicate_of = models.CharField(max_length=60, blank=True)

    aspects = {"content": ("source_id", "domain", "subdomain", "duplicate_of")}


class PublicationVector(models.Model):
    """The embedding of a published title and summary, for matching catalogue entries.

    The incident's own centroid comes from reporters' words, so public pages cannot use it.
    """

    publication = models.OneToOneField(
        "Publication", models.CASCADE, primary_key=True, related_name="meaning"
    )
    digest = models.CharField(max_length=64)  # of the words that were embedded
    encoder = models.CharField(max_length=300)
    vector = models.BinaryField()
