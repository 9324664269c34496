"""Comparing text without regard to letter case, accents, or the style of its quotation marks.

`Q(name__folded__contains=word)` folds both sides in the database. PostgreSQL's function comes from
a migration, so that an index can use it. SQLite is given the one here.
"""

import re
import unicodedata
from typing import Any

from django.db import models

_ACCENTS = re.compile("[\u0300-\u036f]+")
_PLAIN = str.maketrans("‘’ʼ´`“”„‐‑–\u00a0\u202føłđıς", "'''''\"\"\"---  oldiσ")


def fold(text: str) -> str:
    text = text.lower()
    if text.isascii():
        return text.replace("`", "'")
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN).replace("ß", "ss")


class Folded(models.Transform):
    lookup_name = function = "folded"
    bilateral = True


def connect(connection: Any, **kwargs: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.create_function(
            Folded.function, 1, lambda text: text and fold(text), deterministic=True
        )
