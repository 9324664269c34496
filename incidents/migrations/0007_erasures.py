from django.db import migrations, models

from core.jobs.mending import mend_with


def spare_uploads(apps, schema_editor):
    """These jobs would discard every upload of a deployment in which a report was erased."""
    jobs = apps.get_model("core", "Job").objects.using(schema_editor.connection.alias)
    jobs.filter(kind="shred_upload").delete()


class Migration(migrations.Migration):
    dependencies = [("incidents", "0006_attribution_basis")]

    operations = [
        migrations.AddField("quoteflag", "authors", models.JSONField(default=list)),
        migrations.RunPython(spare_uploads, migrations.RunPython.noop),
        mend_with("mend_erasures"),
    ]
