"""The two steps of an upload: sending the file, and saying how to read it."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.conf import settings

from core.actors import Actor
from core.files.tables import Column, Preview, TableError, preview_table
from core.imports.importers import Importer, importers
from core.imports.services import MAX_ENCODING, refusal
from core.models.imports import Upload
from core.web.forms import Form

ORDERS = [
    ("", "As the file shows"),
    ("dmy", "Day first: 03/04 is 3 April"),
    ("mdy", "Month first: 03/04 is 4 March"),
]


class SendForm(Form):
    target = forms.ChoiceField()
    file = forms.FileField()

    def __init__(self, actor: Actor, importer: Importer, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        targets = importer.targets(actor)
        self.fields["target"] = forms.ChoiceField(
            label=importer.target_label, choices=list(targets.items()), required="" not in targets
        )
        if not importer.target_label:
            del self.fields["target"]
        self.fields["file"].help_text = (
            f"Up to {settings.MAX_IMPORT_BYTES / 2**20:g} MB. "
            "Nothing is imported until you have seen a preview."
        )


class ReadingForm(Form):
    """Its fields follow from the file, as read with the sheet and encoding that it was given."""

    sheet = forms.ChoiceField(required=False)
    date_order = forms.ChoiceField(choices=ORDERS, required=False)
    encoding = forms.CharField(
        required=False,
        max_length=MAX_ENCODING,
        help_text="Only if accents look wrong, such as cp1250.",
    )

    def __init__(self, upload: Upload, given: Mapping[str, Any], *, is_final: bool) -> None:
        super().__init__(given if is_final else None, initial=dict(given.items()))
        self.columns: list[Column] = []
        self.preview: Preview | None = None
        self.fault = ""
        is_table = True
        try:
            is_table = self._look(upload, given)
        except TableError as error:
            self.fault = str(refusal(error))
            is_table = error.option is not None
        sheets: list[str] = self.preview.sheets if self.preview else []
        self.fields["sheet"] = forms.ChoiceField(required=False, choices=[(s, s) for s in sheets])
        for name, is_useful in {
            "sheet": len(sheets) > 1,
            "date_order": any(column.is_date for column in self.columns),
            "encoding": is_table and not sheets,
        }.items():
            if not is_useful:
                del self.fields[name]
        if self.preview:
            self._add_places(self.preview)

    def _look(self, upload: Upload, given: Mapping[str, Any]) -> bool:
        if (layout := importers[upload.importer].layout(upload, given.get("encoding"))) is None:
            return False
        self.columns = list(layout.columns)
        self.preview = preview_table(
            upload.path,
            self.columns,
            max_bytes=settings.MAX_IMPORT_BYTES,
            sheet=given.get("sheet") or layout.sheet,
            encoding=given.get("encoding"),
        )
        return True

    def _add_places(self, preview: Preview) -> None:
        choices = [(at, name[:80] or f"Column {at + 1}") for at, name in enumerate(preview.names)]
        # Places chosen on one sheet mean nothing on another.
        is_moved = self.initial.get("seen", preview.sheet) != preview.sheet
        self.initial["sheet"] = preview.sheet
        for number, column in enumerate(self.columns):
            name = f"place_{number}"
            self.fields[name] = forms.TypedChoiceField(
                label=column.name[:1].upper() + column.name[1:] + " (needed)" * column.required,
                choices=[("", "Not in this file"), *choices],
                coerce=int,
                required=column.required,
                error_messages={"required": "Say which column holds this."},
            )
            if is_moved or name not in self.initial:
                self.initial[name] = preview.places.get(column.name, "")

    def places(self) -> list[Any]:
        return [field for field in self if field.name.startswith("place_")]

    def choices(self) -> list[Any]:
        return [field for field in self if not field.name.startswith("place_")]

    def options(self) -> dict[str, Any]:
        given = self.cleaned_data
        options = {field.name: given[field.name] for field in self.choices()}
        if self.preview:
            chosen = zip(self.columns, (given[field.name] for field in self.places()), strict=True)
            options["places"] = {column.name: at for column, at in chosen if at != ""}
        return options
