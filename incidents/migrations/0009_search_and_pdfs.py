"""PostgreSQL's trigram indexes move to folded text, and stored PDFs are rewritten."""

from django.db import migrations

from core.jobs.mending import mend_with


def move_indexes(apps, schema_editor):
    if schema_editor.connection.vendor == "postgresql":
        for name in ("text", "summary"):
            newest = f"COALESCE(remasked ->> '{name}', masked_{name})"
            schema_editor.execute(f"DROP INDEX IF EXISTS report_masked_{name}_words")
            schema_editor.execute(
                f"CREATE INDEX report_masked_{name}_words ON incidents_report "
                f"USING gin (folded({newest}) gin_trgm_ops)"
            )


class Migration(migrations.Migration):
    dependencies = [("core", "0005_folded"), ("incidents", "0008_routing_doubts")]
    operations = [
        migrations.RunPython(move_indexes, migrations.RunPython.noop),
        mend_with("mend_pdfs"),
    ]
