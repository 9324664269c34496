"""Concentration in the API."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from supplychain.landscape.concentration import Flag, landscape


class RootShareSerializer(serializers.Serializer[Any]):
    root_model = serializers.CharField(source="root.name")
    provider = serializers.CharField(source="root.provider.name")
    deployments = serializers.IntegerField(help_text="That it stands behind, alone or with others.")
    weight = serializers.FloatField(help_text="Each deployment counts 1, divided among its roots.")
    share = serializers.FloatField(help_text="Of the deployments with a known model.")


class MarketSerializer(serializers.Serializer[Any]):
    sector = serializers.CharField()
    in_use = serializers.IntegerField(source="deployments")
    with_known_model = serializers.IntegerField(source="known")
    herfindahl = serializers.FloatField(allow_null=True, help_text="From 0 to 1.")
    shares = RootShareSerializer(many=True)


class RootFlagSerializer(serializers.Serializer[Any]):
    root_model = serializers.CharField(source="root.name")
    sectors = serializers.SerializerMethodField()

    def get_sectors(self, flag: Flag) -> list[str]:
        return [market.sector for market, _ in flag.sectors]


class ConcentrationSerializer(serializers.Serializer[Any]):
    listed = serializers.IntegerField(help_text="All deployments in the registry.")
    no_known_model = serializers.IntegerField(source="unmodelled", help_text="Of those listed.")
    overall = MarketSerializer()
    sectors = MarketSerializer(many=True)
    flags = RootFlagSerializer(many=True)


class Concentration(APIView):
    permission_classes = [AllowAny]

    @extend_schema(responses=ConcentrationSerializer)
    def get(self, request: Request) -> Response:
        """Shares and Herfindahl index by root model, for each sector. Anyone can read this."""
        return Response(ConcentrationSerializer(landscape()).data)


urlpatterns = [path("concentration/", Concentration.as_view(), name="concentration")]
