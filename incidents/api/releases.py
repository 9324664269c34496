"""Releases, with the calls by which CI ships and rolls back fixes."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from core.web.viewsets import operation
from incidents.api.inputs import ids
from incidents.services import shipping
from supplychain import api as registry_api
from supplychain.selectors import deployment_named
from supplychain.services import correct_release


class ShipmentSerializer(s.Serializer[Any]):
    deployment = s.CharField()
    version = s.CharField()
    models = s.ListField(
        child=s.CharField(),
        max_length=20,
        required=False,
        help_text="Each as provider/name. Default: those of the release before.",
    )
    starts_on = s.DateField(required=False, allow_null=True, help_text="Default: today.")
    fixes = ids(source="fix_ids", required=False, help_text="The fixes that land with it.")


class ReleaseDatesSerializer(s.Serializer[Any]):
    starts_on = s.DateField(required=False, allow_null=True)
    ends_on = s.DateField(required=False, allow_null=True)


class Releases(registry_api.Releases):
    """Releases. Anyone can read these."""

    @extend_schema(request=ShipmentSerializer, responses={201: registry_api.ReleaseSerializer})
    def create(self, request: Request) -> Response:
        """Record a release and land its fixes, in one call that is safe to repeat."""
        given: dict[str, Any] = self.given(ShipmentSerializer)
        given["deployment"] = deployment_named(given["deployment"])
        return self.show(shipping.ship_release(actor=self.viewer, **given), status=201)

    @extend_schema(request=ReleaseDatesSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Correct its dates. The deployment's reports are attributed again."""
        release = self.get_object()
        dates = {"starts_on": release.starts_on, "ends_on": release.ends_on}
        dates |= self.given(ReleaseDatesSerializer)
        return self.show(correct_release(actor=self.viewer, release=release, **dates))

    @operation(None, registry_api.ReleaseSerializer)
    def rollback(self, request: Request, pk: str) -> Response:
        """End the release today, and reopen the fixes that it carried."""
        return self.show(shipping.roll_back_release(actor=self.viewer, release=self.get_object()))
