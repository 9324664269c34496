"""The baseline of intake: the site's own server, with a bare DRF view that inserts one row."""

import sys

import django

django.setup()

from django.conf import settings  # noqa: E402
from django.db import connection, models  # noqa: E402
from django.urls import path  # noqa: E402
from rest_framework.request import Request  # noqa: E402
from rest_framework.response import Response  # noqa: E402
from rest_framework.views import APIView  # noqa: E402

from harmtrace import server, urls  # noqa: E402


class Row(models.Model):
    text = models.TextField()

    class Meta:
        app_label = "core"


class Bare(APIView):
    authentication_classes = permission_classes = ()

    def post(self, request: Request) -> Response:
        return Response({"id": Row.objects.create(text=request.data["text"]).pk}, status=201)


if __name__ == "__main__":
    with connection.schema_editor() as editor:
        editor.create_model(Row)
    urls.urlpatterns.insert(0, path("api/v1/bare/", Bare.as_view()))
    if not settings.REDIS_URL:  # jobs would take turns with whichever view ran next
        server.threads.start = lambda: None
    server.serve("127.0.0.1", int(sys.argv[-1]))
