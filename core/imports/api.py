"""Uploads through the API, which has no preview: a file is checked and started in one call."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from core.errors import Forbidden, Refused
from core.files.tables.dates import ORDERS
from core.imports import selectors, services
from core.imports.views import rejected_file
from core.models.imports import Upload
from core.web.viewsets import Collection, operation


class UploadSerializer(s.ModelSerializer[Upload]):
    class Meta:
        model = Upload
        fields = (
            "id",
            "importer",
            "target",
            "name",
            "uploaded_at",
            "state",
            "rows",
            "rows_read",
            "rejected",
            "summary",
            "fault",
            "ended_at",
        )


class NewUploadSerializer(s.Serializer[Any]):
    importer = s.CharField(help_text="Such as `reports` or `catalogue`.")
    target = s.CharField(
        default="", allow_blank=True, help_text="For reports, a deployment's slug."
    )
    file = s.FileField()
    date_order = s.ChoiceField(ORDERS, required=False)
    encoding = s.CharField(required=False, max_length=services.MAX_ENCODING)
    sheet = s.CharField(required=False, max_length=services.MAX_SHEET)


class Uploads(Collection):
    """The files that you have sent to be imported, and how far each has got."""

    serializer_class = UploadSerializer
    parser_classes = [MultiPartParser]
    queryset = Upload.objects.none()

    def get_queryset(self) -> QuerySet[Upload]:
        return selectors.uploads(self.viewer)

    def initialize_request(self, request: Any, *args: Any, **kwargs: Any) -> Request:
        request.takes_import = True  # its body is read only once the caller is known
        return super().initialize_request(request, *args, **kwargs)

    @extend_schema(request=NewUploadSerializer, responses={202: UploadSerializer})
    def create(self, request: Request) -> Response:
        """Send a file as multipart/form-data. It is imported in the background."""
        if not (allowed := selectors.importers_for(self.viewer)):
            raise Forbidden("You may not import files.")
        given = self.given(NewUploadSerializer)
        if (importer := allowed.get(given.pop("importer"))) is None:
            raise Refused(f"Choose one of: {', '.join(allowed)}.", field="importer")
        sent = {"target": given.pop("target"), "file": given.pop("file")}
        upload = services.receive(actor=self.viewer, importer=importer, **sent)
        try:
            services.start(actor=self.viewer, upload=upload, options=given)
        except Refused:
            services.discard(actor=self.viewer, upload=upload)
            raise
        return self.show(upload, status=202)

    @operation(None, {(200, "text/csv"): OpenApiTypes.STR}, "get")
    def rejected(self, request: Request, pk: str) -> HttpResponseBase:
        """The rejected rows, each with its cause. They are kept for 24 hours."""
        return rejected_file(self.get_object())


router = SimpleRouter()
router.register("imports", Uploads, "imports")
urlpatterns = router.urls
