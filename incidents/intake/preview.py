"""What each audience would get of a report that is not yet sent, by the declaration of fields."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from core import keys
from incidents.fields import FIELDS, MASKED, Audience
from incidents.intake.drafts import Draft
from incidents.intake.forms import SECOND_SCREEN, ReportForm
from incidents.models import Report
from incidents.reports import masking
from incidents.reports.visible import VisibleReport
from incidents.routing.names import place_label

# `incidents/reporters/_words.html` lays these out.
_QUOTED = ("text", "summary", "wish", "transcript")


@dataclass(frozen=True)
class Copy:
    """The report as one audience gets it."""

    visible_report: VisibleReport
    answers: list[tuple[Any, Any]]  # each with its question


@dataclass(frozen=True)
class Preview:
    form: ReportForm
    draft: Draft
    report: Report

    def for_company(self) -> Copy:
        return self._copy(is_inside=True, is_masked=False)

    def for_company_masked(self) -> Copy:
        return self._copy(is_inside=True, is_masked=True)

    def for_others(self) -> Copy:
        return self._copy(is_inside=False, is_masked=True)

    def _copy(self, *, is_inside: bool, is_masked: bool) -> Copy:
        visible_report = VisibleReport(self.report, is_inside, is_masked)
        asked = self.form.fields.keys() - {*_QUOTED, *SECOND_SCREEN, "files"}
        answers = [
            (self.form[name].label, self._answer(visible_report, name))
            for name, field in FIELDS.items()
            if name in asked
            and field.audience is not Audience.REPORTER
            and visible_report.may_read(name)
        ]
        return Copy(visible_report, [(question, answer) for question, answer in answers if answer])

    def _answer(self, visible_report: VisibleReport, name: str) -> Any:
        if name == "product" and self.report.deployment:
            return place_label(self.report.deployment)
        if name in MASKED:
            return getattr(visible_report, name)
        value = getattr(self.report, name)
        return dict(getattr(self.form.fields[name], "choices", ())).get(value, value)

    @cached_property
    def must_be_masked(self) -> bool:
        """Whether the company gets the masked text whatever the reporter ticks."""
        return bool(self.draft.hide) or masking.mentions(self.report, self.draft.email)

    @cached_property
    def not_found(self) -> list[str]:
        """The phrases to mask that the report does not hold, as after a slip of the thumb."""
        said = _letters("\n".join(masking.originals(self.report).values()))
        return [phrase for phrase in self.draft.hide if _letters(phrase) not in said]

    @cached_property
    def digests(self) -> set[str]:
        """One for each thing that the page shows. Sending needs them all to have been shown."""
        shown = [(name, value) for name in MASKED if (value := getattr(self.report.masked, name))]
        shown += [("not found", phrase) for phrase in self.not_found]
        shown.append(("must be masked", self.must_be_masked))
        return {keys.fingerprint("previewed", repr(part))[:16] for part in shown}


def _letters(text: str) -> str:
    """Masking finds a phrase whatever its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
