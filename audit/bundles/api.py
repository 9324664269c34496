"""Evidence through the API."""

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from audit.bundles import selectors
from audit.bundles.views import as_file, proof_file, wants_words
from audit.grants.selectors import grants
from core.web.api import viewer_of
from incidents.reporters.api import ReceiptAuthentication

_WORDS = OpenApiParameter("words", bool, description="Also open titles and unmasked reports.")
_gives_bundle = extend_schema(parameters=[_WORDS], responses=OpenApiTypes.OBJECT)


class IncidentBundle(APIView):
    @_gives_bundle
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The signed evidence on an incident, for `harmtrace verify_bundle`."""
        viewer = viewer_of(request)
        incident = get_object_or_404(selectors.incidents(viewer), pk=pk).current()
        bundle = selectors.of_incident(viewer, incident, words=wants_words(request._request))
        return as_file(bundle, f"incident-{incident.pk}")


class GrantBundle(APIView):
    @_gives_bundle
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The signed evidence on every incident under a grant, with the grant's terms."""
        viewer = viewer_of(request)
        grant = get_object_or_404(grants(viewer), pk=pk)
        bundle = selectors.of_grant(viewer, grant, words=wants_words(request._request))
        return as_file(bundle, f"grant-{pk}")


class ReportProof(APIView):
    authentication_classes = [ReceiptAuthentication]

    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request) -> HttpResponseBase:
        """A C2SP `.tlog-proof` that the report is in the log. It holds the report's words."""
        return proof_file(viewer_of(request))
