"""Filing a report through the API."""

import time
import uuid
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.db import connection
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from core import rates
from core.errors import Refused
from core.web.api import KeyAuthentication
from incidents import transcripts
from incidents.fields import FIELDS, MAX_TURNS
from incidents.intake import serializers, services, telemetry
from incidents.intake.drafts import Draft
from incidents.transcripts import Turn
from incidents.triage import report_api
from supplychain.models import Deployment
from supplychain.registry.selectors import deployment_named

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    uuid.UUID,
    OpenApiParameter.HEADER,
    description="A random UUID, as secret as the receipt. A retry gets the same id and receipt.",
)
RELAYED_BODY_FACTOR = 32
_NEW_REPORT = serializers.NewReportSerializer()  # making its fields costs more than checking them


@lru_cache(256)
def _remembered(slug: str, second: int) -> Deployment:
    return deployment_named(slug)


def _without_conversation(data: dict[str, Any]) -> dict[str, Any]:
    return {
        name: transcripts.repaired(value) if isinstance(value, str) else value
        for name, value in data.items()
        if not name.startswith(("transcript", "gen_ai"))
    }


def _conversation(data: Any, *, is_relayed: bool) -> tuple[dict[str, str], list[Turn]]:
    """A person is told what is wrong with it. A relay has no one there, so it is made to fit."""
    gen_ai, recorded = telemetry.read(data)
    turns = [*telemetry.messages(data.get("transcript"), "unknown"), *recorded]
    if is_relayed:
        gen_ai = {name: transcripts.repaired(value) for name, value in gen_ai.items()}
        return gen_ai, transcripts.fitted(turns, FIELDS["transcript"].limit, MAX_TURNS)
    if any(turn["text"] == telemetry.UNREADABLE for turn in recorded):
        hint = "Each of gen_ai's conversations must be a list of messages, with a role and parts."
        raise Refused(hint, field="gen_ai")
    return gen_ai, turns


class Reports(report_api.Reports):
    """Reports that the caller may read."""

    def get_permissions(self) -> Any:
        return [] if self.action == "create" else super().get_permissions()

    def initialize_request(self, request: Any, *args: Any, **kwargs: Any) -> Request:
        found = super().initialize_request(request, *args, **kwargs)
        if self.action == "create":  # a session is ignored: staff who report stay anonymous
            found.authenticators = [KeyAuthentication()]
        return found

    @extend_schema(
        request=serializers.NewReportSerializer,
        responses={201: serializers.AcknowledgementSerializer},
        parameters=[IDEMPOTENCY_KEY],
    )
    def create(self, request: Request) -> Response:
        """File a report. It needs no account. With the deployer's key it is marked as relayed."""
        key = request.headers.get("Idempotency-Key")
        try:
            key = key and str(uuid.UUID(key.strip('" ')))
        except ValueError:
            raise Refused("The Idempotency-Key must be a random UUID.") from None
        report, receipt = services.submit_report(
            actor=self.viewer,
            draft=self._draft(),
            client=rates.client_of(request),
            key=key,
        )
        return Response({"id": report.pk, "receipt": receipt}, status=201)

    @property
    def max_json_bytes(self) -> int:
        """A relayed conversation may hold images, which are dropped, or be too long, and be cut."""
        is_relay = self.action == "create" and bool(self.viewer.rights)
        return int(settings.MAX_JSON_BYTES) * (RELAYED_BODY_FACTOR if is_relay else 1)

    def _draft(self) -> Draft:
        data = self.request.data
        is_relayed = bool(self.viewer.rights) and isinstance(data, dict)
        valid = _NEW_REPORT.to_internal_value(_without_conversation(data) if is_relayed else data)
        given = {name: value for name, value in valid.items() if value is not None}
        if slug := given.pop("deployment", ""):
            # A key's rights hang on who the deployer is now. And a transaction may be undone.
            is_exact = self.viewer.rights or connection.in_atomic_block
            given["deployment"] = (
                deployment_named(slug) if is_exact else _remembered(slug, int(time.monotonic()))
            )
        elif not given.get("product"):
            raise Refused("Give the deployment's slug, or a `product`.", field="deployment")
        given["gen_ai"], given["transcript"] = _conversation(data, is_relayed=is_relayed)
        return Draft(**{"text": "", **given})


router = SimpleRouter()
router.register("reports", Reports, "reports")
urlpatterns = router.urls
