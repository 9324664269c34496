"""On PostgreSQL, trigram indexes let a search by words skip the reports that lack them."""

from django.db import migrations

COLUMNS = ("masked_text", "masked_summary")


def create_indexes(apps, schema_editor):
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        for column in COLUMNS:
            schema_editor.execute(
                f"CREATE INDEX report_{column}_words ON incidents_report USING gin ({column} gin_trgm_ops)"
            )


def drop_indexes(apps, schema_editor):
    for column in COLUMNS:
        schema_editor.execute(f"DROP INDEX IF EXISTS report_{column}_words")


class Migration(migrations.Migration):
    dependencies = [("incidents", "0001_initial")]
    operations = [migrations.RunPython(create_indexes, drop_indexes)]
