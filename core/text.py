"""Checking text that a person typed, before it is stored."""

import re
import unicodedata

from django.db.models import Model
from django.utils.translation import gettext as _

from core.errors import Refused


def column_limit(model: type[Model], name: str) -> int:
    """The most characters that a model's column holds, so that no check repeats the number."""
    [limit] = [field.max_length for field in model._meta.fields if field.name == name]
    assert limit is not None
    return limit


def checked(text: str, name: str, limit: int, *, required: bool = False) -> str:
    """Text as it is stored, or a refusal that names the limit."""
    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n")).strip()
    if required and not text:
        raise Refused(_("This cannot be empty."), field=name)
    if len(text) > limit:
        message = _("This has %(length)s characters. The limit is %(limit)s.")
        raise Refused(message % {"length": f"{len(text):,}", "limit": f"{limit:,}"}, field=name)
    if re.search("[\0\ud800-\udfff]", text):
        raise Refused(_("This holds a character that is not text."), field=name)
    return text
