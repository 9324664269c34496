from typing import Any

from django.db import migrations

from core.jobs.mending import mend_with


def outdate_vectors(apps: Any, schema_editor: Any) -> None:
    """Texts are now encoded in another way, by any encoder. Nothing reads a vector of none."""
    database = schema_editor.connection.alias
    apps.get_model("incidents", "EncoderReference").objects.using(database).all().delete()
    for name in ("Embedding", "Incident", "CatalogueEntry", "PublicationVector"):
        apps.get_model("incidents", name).objects.using(database).update(encoder="")


class Migration(migrations.Migration):
    dependencies = [("incidents", "0013_assessments")]

    operations = [
        migrations.RunPython(outdate_vectors, migrations.RunPython.noop),
        mend_with("mend_readings"),
    ]
