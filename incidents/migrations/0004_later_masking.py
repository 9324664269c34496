"""A place for later masking. PostgreSQL's trigram indexes move to the newest masked text."""

from django.db import migrations, models

from core.jobs.mending import mend_with


def move_indexes(apps, schema_editor):
    if schema_editor.connection.vendor == "postgresql":
        for name in ("text", "summary"):
            newest = f"COALESCE(remasked ->> '{name}', masked_{name})"
            schema_editor.execute(f"DROP INDEX IF EXISTS report_masked_{name}_words")
            schema_editor.execute(
                f"CREATE INDEX report_masked_{name}_words ON incidents_report "
                f"USING gin (({newest}) gin_trgm_ops)"
            )


class Migration(migrations.Migration):
    dependencies = [("core", "0002_cache"), ("incidents", "0003_holds_and_flags")]
    operations = [
        migrations.AddField("report", "remasked", models.JSONField(default=dict)),
        migrations.AddField(
            "report", "masking_version", models.PositiveSmallIntegerField(default=0)
        ),
        migrations.AlterField(
            "report",
            "status",
            models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("grouped", "Grouped"),
                    ("set_aside", "Set Aside"),
                    ("quarantined", "Quarantined"),
                    ("erased", "Erased"),
                ],
                default="waiting",
                max_length=12,
            ),
        ),
        migrations.RunPython(move_indexes, migrations.RunPython.noop),
        mend_with("mend_masking"),
    ]
