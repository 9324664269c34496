"""A faster `bulk_create` for hot paths, which builds each model's SQL only once."""

# This pays: on PostgreSQL, `bulk_create` takes 2.2 times the CPU time for one report's records,
# which makes its whole intake 1.2 times as costly.

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db import connections, models

from core.db.batches import batches

_PLAIN_TYPES = (str, int, bool)
_ENCODER = json.JSONEncoder(default=lambda moment: moment.isoformat())


def insert(records: Sequence[models.Model]) -> None:
    """Like `bulk_create`, for one model. Each value must be given, and none may be binary."""
    connection = connections["default"]
    for batch in batches(records, 250):
        start, end, fields = _statement(type(batch[0]))
        rows = [{field.column: getattr(item, field.attname) for field in fields} for item in batch]
        if connection.vendor == "postgresql":  # one parameter costs far less than hundreds
            table = batch[0]._meta.db_table
            columns = ", ".join(f'"{column}"' for column in rows[0])
            source = f"SELECT {columns} FROM json_populate_recordset(NULL::{table}, %s)"
            values = [_ENCODER.encode(rows)]
        else:
            source = "VALUES " + ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(batch))
            values = [
                value
                if type(value) in _PLAIN_TYPES and not isinstance(field, models.JSONField)
                else field.get_db_prep_save(value, connection)
                for row in rows
                for field, value in zip(fields, row.values(), strict=True)
            ]
        with connection.cursor() as cursor:
            cursor.execute(f"{start} {source} {end}", values)
            for record, (pk,) in zip(batch, cursor.fetchall(), strict=True):
                record.pk, record._state.adding, record._state.db = pk, False, "default"


@cache
def _statement(model: type[models.Model]) -> tuple[str, str, list[Any]]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    return f"INSERT INTO {meta.db_table} ({columns})", f'RETURNING "{meta.pk.column}"', fields
