"""Reporters' group attributes. No other module reads or writes them."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from core import keys
from core.actors import Actor
from core.db.batches import batches
from core.errors import Refused
from incidents.models import GroupAttributes, Report

_YES_OR_NO = {"yes": _("Yes"), "no": _("No")}
QUESTIONS: dict[str, tuple[Any, Mapping[str, Any]]] = {
    "age": (
        _("Age"),
        {"0-17": _("Under 18"), "18-29": "18–29", "30-49": "30–49", "50-64": "50–64", "65+": "65+"},
    ),
    "gender": (_("Gender"), {"woman": _("Woman"), "man": _("Man"), "other": _("Another gender")}),
    "ethnicity": (
        _("Ethnic group"),
        {
            "asian": _("Asian"),
            "black": _("Black"),
            "indigenous": _("Indigenous"),
            "latino": _("Latino or Hispanic"),
            "mena": _("Middle Eastern or North African"),
            "white": _("White"),
            "other": _("Mixed, or another group"),
        },
    ),
    "disability": (_("Disabled, or with a long-term condition"), _YES_OR_NO),
    "second_language": (_("Used the product in a second language"), _YES_OR_NO),
}


def check(answers: Mapping[str, str]) -> None:
    for name, answer in answers.items():
        if name not in QUESTIONS:
            raise Refused(f"The attributes are: {', '.join(QUESTIONS)}.", field="attributes")
        if answer not in QUESTIONS[name][1]:
            known = ", ".join(QUESTIONS[name][1])
            raise Refused(f"“{name}” is one of: {known}.", field="attributes")


def store(report: Report, answers: Mapping[str, str]) -> None:
    if answers:
        # Padded, so that the length of the ciphertext gives no answer away.
        sealed = keys.encrypt("attributes", json.dumps(dict(answers)).ljust(250))
        GroupAttributes.objects.create(report=report, sealed=sealed)


def own(viewer: Actor) -> dict[str, str]:
    """The attributes of the report whose receipt the viewer holds."""
    report_id = viewer.report_id or 0
    return _opened([report_id]).get(report_id, {})


def _opened(report_ids: Iterable[int]) -> dict[int, dict[str, str]]:
    """The answers by report id, of those who gave any. They must not leave this package."""
    return {
        report_id: json.loads(keys.decrypt("attributes", sealed) or "{}")
        for batch in batches(report_ids)
        for report_id, sealed in GroupAttributes.objects.filter(report__in=batch).values_list(
            "report", "sealed"
        )
    }


def count_groups(report_ids: Iterable[int]) -> Counter[str]:
    """For the subgroup test: how many are in each `name=answer`, and how many answered `name`."""
    counts: Counter[str] = Counter()
    for answers in _opened(report_ids).values():
        counts.update([*answers, *(f"{name}={answer}" for name, answer in answers.items())])
    return counts


def erase(report: Report) -> None:
    GroupAttributes.objects.filter(report=report).delete()
