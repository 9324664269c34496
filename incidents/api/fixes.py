"""Recording, landing and rolling back fixes."""

import django_filters as filters
from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import Right
from core.errors import Refused
from core.web.viewsets import Collection, operation
from incidents.api import inputs
from incidents.api.incidents import colleague
from incidents.api.serializers import FixSerializer
from incidents.models import Fix
from incidents.selectors import access
from incidents.services import fixes
from supplychain.attribution import release_named


class FixFilter(filters.FilterSet):
    deployment = filters.CharFilter("deployment__slug", label="The deployment's slug")
    is_planned = filters.BooleanFilter("landed_at", "isnull", label="It has not landed")


class Fixes(Collection):
    """Fixes, newest first."""

    serializer_class = FixSerializer
    filterset_class = FixFilter
    queryset = Fix.objects.none()

    def get_queryset(self) -> QuerySet[Fix]:
        return access.fixes(self.viewer).prefetch_related("coverage__incident").order_by("-pk")

    @extend_schema(request=inputs.NewFixSerializer, responses={201: FixSerializer})
    def create(self, request: Request) -> Response:
        """Record a fix for one or more incidents of a deployment."""
        given = self.given(inputs.NewFixSerializer)
        incidents = list(access.incidents(self.viewer).filter(pk__in=given["incidents"]))
        if len(incidents) != len(set(given["incidents"])):
            raise Http404
        self.viewer.require(Right.TRIAGE, incidents[0].deployment.deployer_id)
        owner = colleague(incidents[0], given.get("owner"), "owner")
        fix = fixes.record_fix(
            actor=self.viewer, **given | {"incidents": incidents, "owner": owner}
        )
        return self.show(fix, status=201)

    @operation(inputs.LandingSerializer, FixSerializer)
    def land(self, request: Request, pk: str) -> Response:
        """Say that the fix has landed. Its reporters are then asked whether it worked."""
        fix, given = self.get_object(), self.given(inputs.LandingSerializer)
        if version := given.pop("release", None):
            given["release"] = release_named(fix.deployment.releases.all(), version)
            if given["release"] is None:
                raise Refused("This deployment has no release of that version.", field="release")
        return self.show(fixes.land_fix(actor=self.viewer, fix=fix, **given))

    @operation(None, FixSerializer)
    def rollback(self, request: Request, pk: str) -> Response:
        """Say that the fix was rolled back. Its incidents reopen."""
        return self.show(fixes.roll_back_fix(actor=self.viewer, fix=self.get_object()))
