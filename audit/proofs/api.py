"""Checkpoints and proofs through the API. Anyone can read them."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from audit.proofs.views import head
from core.log import proofs
from core.web.api import Id
from core.web.pages import MAX_ID


def _hashes() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="Hashes in base64, by RFC 6962."
    )


class LogSerializer(serializers.Serializer[Any]):
    size = serializers.IntegerField()
    checkpoint = serializers.CharField(help_text="A C2SP signed note.")
    verifier_key = serializers.CharField()


class InclusionQuery(serializers.Serializer[Any]):
    index = serializers.IntegerField(min_value=0, max_value=MAX_ID, help_text="From 0.")
    size = Id(help_text="Of the tree.")


class InclusionSerializer(InclusionQuery):
    leaf_hash = serializers.CharField()
    proof = _hashes()


class ConsistencyQuery(serializers.Serializer[Any]):
    old = Id(help_text="The size of the earlier tree.")
    new = Id(help_text="The size of the later one.")


class ConsistencySerializer(ConsistencyQuery):
    proof = _hashes()


class Public(APIView):
    permission_classes = []

    def asked(self, query: type[serializers.Serializer[Any]]) -> dict[str, int]:
        given = query(data=self.request.query_params)
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)


class Log(Public):
    @extend_schema(responses=LogSerializer)
    def get(self, request: Request) -> Response:
        """The newest signed checkpoint of the event log. Anyone can read it."""
        return Response(head())


class Inclusion(Public):
    @extend_schema(parameters=[InclusionQuery], responses=InclusionSerializer)
    def get(self, request: Request) -> Response:
        """Proof that a leaf is in the tree of a given size."""
        asked = self.asked(InclusionQuery)
        leaf, proof = proofs.inclusion(**asked)
        return Response({**asked, "leaf_hash": leaf, "proof": proof})


class Consistency(Public):
    @extend_schema(parameters=[ConsistencyQuery], responses=ConsistencySerializer)
    def get(self, request: Request) -> Response:
        """Proof that a later tree begins with an earlier one."""
        asked = self.asked(ConsistencyQuery)
        return Response({**asked, "proof": proofs.consistency(**asked)})
