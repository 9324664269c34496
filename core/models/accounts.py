"""Tables of people, organisations and API keys."""

from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.urls import reverse

from core import clock
from core.models.audited import Audited
from core.rights import Right


class User(AbstractBaseUser, Audited):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=100, blank=True)
    is_active = models.BooleanField(default=True)
    is_operator = models.BooleanField(default=False)
    is_researcher = models.BooleanField(default=False)
    muted = models.JSONField(default=list)  # the kinds of mail that they switched off

    objects = BaseUserManager["User"]()
    aspects = {"roles": ("is_operator", "is_researcher"), "mail": ("muted",)}

    USERNAME_FIELD = "email"
    EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email


class Unmerged(models.Manager["Organisation"]):
    def get_queryset(self) -> "models.QuerySet[Organisation]":
        return super().get_queryset().filter(merged_into=None)


class Organisation(Audited):
    """A company or body that deploys or provides AI.

    One that was merged into another keeps its row, so that its old URLs can redirect.
    """

    name = models.CharField(max_length=200)
    slug = models.SlugField(max_length=80, unique=True)
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="absorbed")

    ever: ClassVar[models.Manager["Organisation"]] = models.Manager()  # first: the log checks all
    objects: ClassVar[Unmerged] = Unmerged()
    aspects = {"identity": ("name", "slug"), "merger": ("merged_into_id",)}

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("organisation_profile", args=[self.slug])

    @property
    def is_claimed(self) -> bool:
        return self.memberships.exists()


class Alias(Audited):
    """One spelling of an organisation's name, reduced so that trivial variants coincide."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="aliases")
    key = models.CharField(max_length=200, unique=True)

    aspects = {"identity": ("organisation_id", "key")}


class Distinction(Audited):
    """The operator's ruling that two organisations with like names are not one."""

    first = models.ForeignKey(Organisation, models.PROTECT, related_name="+")
    second = models.ForeignKey(Organisation, models.PROTECT, related_name="+")

    aspects = {"pair": ("first_id", "second_id")}


class Membership(Audited):
    """A user's role in an organisation."""

    class Role(models.TextChoices):
        OWNER = "owner"
        TRIAGER = "triager"
        VIEWER = "viewer"

    RIGHTS: ClassVar[dict[str, frozenset[str]]] = {
        Role.OWNER: frozenset({Right.READ, Right.TRIAGE, Right.RELEASE, Right.MANAGE}),
        Role.TRIAGER: frozenset({Right.READ, Right.TRIAGE}),
        Role.VIEWER: frozenset({Right.READ}),
    }

    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    aspects = {"role": ("user_id", "organisation_id", "role")}

    class Meta:
        constraints = [models.UniqueConstraint("user", "organisation", name="one_membership")]

    def __str__(self) -> str:
        return str(self.user)


class ApiKey(Audited):
    SCOPES = (Right.READ, Right.TRIAGE, Right.INTAKE, Right.RELEASE)

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="api_keys")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=12)  # lets a person tell their keys apart
    secret_hash = models.CharField(max_length=64, unique=True)
    scopes = models.JSONField()
    created_at = models.DateTimeField(default=clock.now)
    revoked_at = models.DateTimeField(null=True)

    aspects = {
        "grant": ("organisation_id", "secret_hash", "scopes"),
        "revocation": ("revoked_at",),
    }

    def __str__(self) -> str:
        return self.name
