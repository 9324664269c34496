"""On PostgreSQL, the function behind `core.db.folding.Folded`."""

from django.db import migrations

FUNCTION = r"""
CREATE FUNCTION folded(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
SELECT CASE WHEN octet_length($1) = length($1) THEN replace(lower($1), '`', '''')
ELSE replace(translate(
  normalize(regexp_replace(normalize(lower($1), NFD), '[\u0300-\u036f]+', '', 'g'), NFC),
  U&'‘’ʼ´`“”„‐‑–\00a0\202føłđıς', repeat('''', 5) || repeat('"', 3) || '---  oldiσ'), 'ß', 'ss') END
$$
"""


def create(apps, schema_editor):
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute(FUNCTION)


def drop(apps, schema_editor):
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("DROP FUNCTION folded")


class Migration(migrations.Migration):
    dependencies = [("core", "0004_mend_assignments")]
    operations = [migrations.RunPython(create, drop)]
