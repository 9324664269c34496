"""Filing through the form, and looking at all that is stored afterwards."""

import io
import uuid

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from PIL import Image

TEXT = "It gave the wrong dose. Ring me on 07700 900123."


def send(client, step="send", **fields):
    given = {"text": TEXT, "product": "helper", "key": str(uuid.uuid4()), "step": step}
    return client.post("/report/", given | fields)


def photo(kind="JPEG"):
    exif, output = Image.Exif(), io.BytesIO()
    exif[0x013B] = "Ana Photographer"
    Image.new("RGB", (40, 30), "teal").save(output, kind, exif=exif)
    return SimpleUploadedFile(f"ana.{kind.lower()}", output.getvalue())


def dump():
    """Everything in the database, as text."""
    with connection.cursor() as cursor:
        rows = []
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            rows += cursor.fetchall()
    return repr(rows)
