"""Inserting one record with a statement that is written once, where the ORM's cost would show."""

from functools import cache
from typing import Any

from django.db import connections, models

_AS_THEY_ARE = (str, int, bool)


def insert(record: models.Model) -> None:
    """Like `save` of a new record, without signals, `auto_now` or `db_default`."""
    connection = connections["default"]
    statement, fields = _statement(type(record))
    values = []
    for field in fields:
        value = getattr(record, field.attname)
        is_ready = type(value) in _AS_THEY_ARE and not isinstance(field, models.JSONField)
        values.append(value if is_ready else field.get_db_prep_save(value, connection))
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        [(record.pk,)] = cursor.fetchall()
    record._state.adding, record._state.db = False, "default"


@cache
def _statement(model: type[models.Model]) -> tuple[str, list[Any]]:
    meta, quote = model._meta, connections["default"].ops.quote_name
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(quote(str(field.column)) for field in fields)
    blanks = ", ".join(["%s"] * len(fields))
    table, key = quote(meta.db_table), quote(str(meta.pk.column))
    return f"INSERT INTO {table} ({columns}) VALUES ({blanks}) RETURNING {key}", fields
