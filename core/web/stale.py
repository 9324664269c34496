"""Makes a form safe to send from a stale page.

A page carries a digest of each stored value that it showed. Comparing those with what was sent,
and with what is stored now, tells the sender's changes from those that others made meanwhile.
"""

from collections.abc import Callable
from datetime import date
from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from core import keys

SHOWN = "_shown"
_PREMISE = "_premise"


class Shown(dict[str, list[str]]):
    """Stored values by field, as a browser would send them."""

    @classmethod
    def of(cls, form: Any, premise: object) -> "Shown":
        values = {f.name: _spelt(f, f.initial) for f in form if not _is_from_the_clock(f)}
        return cls(values | {_PREMISE: [str(premise)]})

    def as_input(self) -> str:
        digests = " ".join(_digest(name, value) for name, value in self.items())
        return format_html('<input type="hidden" name="{}" value="{}">', SHOWN, digests)

    def changed_since(self, sent: Any) -> set[str]:
        """The names whose values are not what the sender's page showed, if it said what it did."""
        shown = set(sent.get(SHOWN, "").split())
        return {name for name, value in self.items() if shown and _digest(name, value) not in shown}


def differing(form: Any, stored: Shown) -> set[str]:
    """The fields that were sent with another value than the stored one."""
    sent = (field for field in form if not _is_omitted(field))
    return {field.name for field in sent if _spelt(field, field.data) != stored.get(field.name)}


def rebase(form: Any, stored: Shown, unit_of: Callable[[str], str]) -> list[tuple[str | None, str]]:
    """Put others' changes into the fields that the sender left alone.

    Gives what the sender must see before the form counts, by field.
    """
    if SHOWN not in form.data:
        return []
    shown = set(form.data[SHOWN].split())
    theirs = stored.changed_since(form.data)
    mine = {
        name
        for name in differing(form, stored)
        if _digest(name, _spelt(form[name], form[name].data)) not in shown
    }
    faults: list[tuple[str | None, str]] = []
    if _PREMISE in theirs:
        fault = _("This changed while your page was open. Go back to see how, or send it again.")
        faults.append((None, fault))
    contested = {unit_of(name) for name in mine}
    behind = differing(form, stored) - mine
    form.data = form.data.copy()
    for field in form:
        name = field.name
        if name not in theirs:
            continue
        if name in behind:
            form.data.setlist(name, stored[name])
        if unit_of(name) in contested or (name in behind and not form.is_edit):
            faults.append((name, _changed_to(field, stored[name])))
    if faults:  # a button sends one field, and the form that comes back must not empty the others
        for field in filter(_is_omitted, form):
            form.data.setlist(field.name, stored.get(field.name, []))
    return faults


def _changed_to(field: forms.BoundField, value: list[str]) -> str:
    labels = {str(key): str(label) for key, label in getattr(field.field, "choices", ())}
    if field.widget_type == "checkbox":
        words = _("Yes") if value else _("No")
    else:
        words = ", ".join(labels.get(item, item) for item in value) or labels.get("", "")
    if not words:
        return _("This was emptied while your page was open. Check it, and send the form again.")
    return _(
        "This was changed to “%(value)s” while your page was open. Check it, and send the form "
        "again."
    ) % {"value": Truncator(words).chars(1000)}


def _is_from_the_clock(field: Any) -> bool:
    """Whether a field's initial value is just the current date or time.

    A form that adds something offers "now" as its time, and nobody has changed that.
    """
    return isinstance(field.field, forms.DateField | forms.DateTimeField) and not field.form.is_edit


def _is_omitted(field: forms.BoundField) -> bool:
    form = field.form
    return field.field.widget.value_omitted_from_data(form.data, form.files, field.html_name)


def _spelt(field: forms.BoundField, value: Any) -> list[str]:
    if field.widget_type == "checkbox":
        return ["on"] if value else []
    value = field.field.prepare_value(value)
    if isinstance(value, date):
        value = field.field.widget.format_value(value)
    items = value if isinstance(value, list | tuple | set) else [value]
    texts = (str(item).replace("\r\n", "\n").strip() for item in items if item is not None)
    return sorted(filter(None, texts))


def _digest(name: str, value: list[str]) -> str:
    return keys.fingerprint("shown", repr([name, value]))[:12]
