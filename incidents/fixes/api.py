"""Recording, landing, rolling back, correcting and withdrawing fixes."""

from typing import Any

import django_filters as filters
from django.db.models import Q, QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from core.errors import Refused
from core.rights import Right
from core.web.viewsets import Collection, operation
from incidents.fixes import editing, serializers, services
from incidents.fixes.release_api import Releases
from incidents.fixes.serializers import FixCorrectionSerializer, FixSerializer
from incidents.models import Fix
from incidents.reports import access
from incidents.reports.access import colleague
from supplychain.versions import release_named


class FixFilter(filters.FilterSet):
    deployment = filters.CharFilter("deployment__slug", label="The deployment's slug")
    is_planned = filters.BooleanFilter(method="planned", label="Neither landed nor withdrawn")

    def planned(self, found: QuerySet[Fix], name: str, value: bool) -> QuerySet[Fix]:
        which = Q(landed_at=None, withdrawn_at=None)
        return found.filter(which if value else ~which)


def _with_release(fix: Fix, given: dict[str, Any]) -> dict[str, Any]:
    """Put the release in place of its version."""
    if "release" not in given:
        return given
    version = given["release"]
    release = release_named(fix.deployment.releases.all(), version) if version else None
    if version and release is None:
        raise Refused("This deployment has no release of that version.", field="release")
    return given | {"release": release}


class Fixes(Collection):
    """Fixes, newest first."""

    serializer_class = FixSerializer
    filterset_class = FixFilter
    queryset = Fix.objects.none()

    def get_queryset(self) -> QuerySet[Fix]:
        return access.fixes(self.viewer).prefetch_related("coverage__incident").order_by("-pk")

    @extend_schema(request=serializers.NewFixSerializer, responses={201: FixSerializer})
    def create(self, request: Request) -> Response:
        """Record a fix for one or more incidents of a deployment."""
        given = self.given(serializers.NewFixSerializer)
        incidents = list(access.incidents(self.viewer).filter(pk__in=given["incidents"]))
        if len(incidents) != len(set(given["incidents"])):
            raise Http404
        self.viewer.require(Right.TRIAGE, incidents[0].deployment.deployer_id)
        owner = colleague(incidents[0], given.get("owner"), "owner")
        fix = services.record_fix(
            actor=self.viewer, **given | {"incidents": incidents, "owner": owner}
        )
        return self.show(fix, status=201)

    @operation(serializers.LandingSerializer, FixSerializer)
    def land(self, request: Request, pk: str) -> Response:
        """Say that the fix has landed. Its reporters are then asked whether it worked."""
        fix, given = self.get_object(), self.given(serializers.LandingSerializer)
        return self.show(services.land_fix(actor=self.viewer, fix=fix, **_with_release(fix, given)))

    @operation(None, FixSerializer)
    def rollback(self, request: Request, pk: str) -> Response:
        """Say that the fix was rolled back. Its incidents reopen."""
        return self.show(services.roll_back_fix(actor=self.viewer, fix=self.get_object()))

    @extend_schema(request=FixCorrectionSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Correct its plan or its landing. Evidence against it still counts."""
        fix = self.get_object()
        self.viewer.require(Right.TRIAGE, fix.deployment.deployer_id)
        given = _with_release(fix, self.given(FixCorrectionSerializer))
        if "owner" in given:
            given["owner"] = colleague(fix, given["owner"], "owner")
        return self.show(editing.correct_fix(actor=self.viewer, fix=fix, **given))

    @operation(None, FixSerializer)
    def withdraw(self, request: Request, pk: str) -> Response:
        """Take back a fix that was recorded by mistake. 409 if there is evidence against it."""
        return self.show(editing.withdraw_fix(actor=self.viewer, fix=self.get_object()))


router = SimpleRouter()
router.register("fixes", Fixes, "fixes")
router.register("releases", Releases, "releases")
urlpatterns = router.urls
