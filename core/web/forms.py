"""One way to render every form, and to show a service's refusal in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from core.web import submissions
from core.web.outages import refusal_for
from core.web.pages import MAX_ID, ids_in


class Renderer(TemplatesSetting):
    form_template_name = "core/web/form.html"
    field_template_name = "core/web/field.html"


class Form(forms.Form):
    # The server's messages are clearer than the browser's, and read out by screen readers.
    use_required_attribute = False
    status = 200  # of the page that shows it
    is_edit = False  # it changes values that it shows, and adds nothing
    field_for: dict[str, str] = {}  # where the service knows a field by another name

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Turn a refusal or an outage inside the block into an error of this form."""
        if not self.is_edit and any(_holds_words(field) for field in self.visible_fields()):
            submissions.note_words()
        try:
            yield
        except Exception as error:
            if (refusal := refusal_for(error)) is None:
                raise
            self.status = refusal.status
            name = self.field_for.get(refusal.field or "", refusal.field)
            self.add_error(name if name in self.fields else None, str(refusal))


def _holds_words(field: forms.BoundField) -> bool:
    return isinstance(field.field, forms.CharField | forms.FileField) and bool(field.data)


class Text(forms.CharField):
    """Several lines of text. Browsers send CRLF, which would count twice against a limit."""

    def __init__(self, *, rows: int = 3, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows, "dir": "auto"}), **kwargs)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {}  # `maxlength` would cut a pasted text short without a word


class Day(forms.DateField):
    def __init__(self, **kwargs: Any) -> None:
        widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
        super().__init__(widget=widget, input_formats=["%Y-%m-%d"], **kwargs)


class Ids(forms.Field):
    """Record ids, from tick boxes elsewhere on the page or typed as "12, 15"."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"widget": forms.MultipleHiddenInput, **kwargs})

    def to_python(self, value: Any) -> list[int]:
        typed = " ".join(value) if isinstance(value, list) else value or ""
        return ids_in(typed.replace(",", " ").split())


class Options(forms.TypedChoiceField):
    """A few choices, all on show."""

    widget = forms.RadioSelect


class YesOrNo(Options):
    def __init__(self, *, yes: Any, no: Any, **kwargs: Any) -> None:
        choices = [("yes", yes), ("no", no)]
        super().__init__(choices=choices, coerce=lambda value: value == "yes", **kwargs)


class Number(forms.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_ID, **kwargs)
