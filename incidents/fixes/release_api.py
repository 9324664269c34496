"""Releases, with the calls by which CI ships and rolls back fixes."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from core.web.api import ids
from core.web.viewsets import operation
from incidents.fixes import shipping
from supplychain.models import Release
from supplychain.registry import record_api
from supplychain.registry.corrections import amend_release, withdraw_release
from supplychain.registry.releases import MAX_MODELS
from supplychain.registry.selectors import deployment_named
from supplychain.registry.serializers import ReleaseSerializer, WithdrawalSerializer


class ShipmentSerializer(s.Serializer[Any]):
    deployment = s.CharField()
    version = s.CharField()
    models = s.ListField(
        child=s.CharField(),
        max_length=MAX_MODELS,
        required=False,
        help_text="Each as provider/name. Default: those of the release before. For a release "
        "that is recorded already, other models are a change of model, from `starts_on`.",
    )
    starts_on = s.DateField(required=False, allow_null=True, help_text="Default: today.")
    fixes = ids(source="fix_ids", required=False, help_text="The fixes that land with it.")


class FixOutcomeSerializer(s.Serializer[Any]):
    id = s.IntegerField(source="fix_id")
    outcome = s.ChoiceField(shipping.Outcome.choices)
    detail = s.CharField()


class ShippedSerializer(ReleaseSerializer):
    fixes = s.SerializerMethodField(help_text="What became of each fix that the call named.")

    class Meta(ReleaseSerializer.Meta):
        fields = (*ReleaseSerializer.Meta.fields, "fixes")

    @extend_schema_field(FixOutcomeSerializer(many=True))
    def get_fixes(self, release: Release) -> Any:
        return FixOutcomeSerializer(self.context["landings"], many=True).data


class ReleaseCorrectionSerializer(s.Serializer[Any]):
    starts_on = s.DateField(required=False, allow_null=True)
    ends_on = s.DateField(required=False, allow_null=True)
    version = s.CharField(required=False)
    models = s.ListField(
        child=s.CharField(),
        max_length=MAX_MODELS,
        required=False,
        help_text="Those that it has run all along. This undoes any change of model.",
    )
    model_changed_on = s.DateField(required=False, help_text="The day of its latest change.")
    reason = s.CharField(default="", allow_blank=True, help_text="Public. Needed to drop a model.")


class Releases(record_api.Releases):
    """Releases. Anyone can read these."""

    @extend_schema(request=ShipmentSerializer, responses={201: ShippedSerializer})
    def create(self, request: Request) -> Response:
        """Record a release and land its fixes, in one call that is safe to repeat.

        A fix that cannot land costs neither the release nor the other fixes: see `fixes`.
        """
        given: dict[str, Any] = self.given(ShipmentSerializer)
        given["deployment"] = deployment_named(given["deployment"])
        release, landings = shipping.ship_release(actor=self.viewer, **given)
        return Response(ShippedSerializer(release, context={"landings": landings}).data, 201)

    @extend_schema(request=ReleaseCorrectionSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Correct its dates, version or models. The deployment's reports are attributed again."""
        release, given = self.get_object(), self.given(ReleaseCorrectionSerializer)
        return self.show(amend_release(actor=self.viewer, release=release, **given))

    @operation(WithdrawalSerializer, ReleaseSerializer)
    def withdraw(self, request: Request, pk: str) -> Response:
        """Withdraw a release that never was, and that no fix or evaluation rests on."""
        release, given = self.get_object(), self.given(WithdrawalSerializer)
        return self.show(withdraw_release(actor=self.viewer, release=release, **given))

    @operation(None, ReleaseSerializer)
    def rollback(self, request: Request, pk: str) -> Response:
        """End the release today, and reopen the fixes that it carried."""
        return self.show(shipping.roll_back_release(actor=self.viewer, release=self.get_object()))
