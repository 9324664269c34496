"""Disclosures as one viewer may read them: each version, and what it changed."""

from dataclasses import dataclass
from datetime import datetime

from core.actors import Actor
from core.rights import Right
from supplychain.duties import questions, selectors
from supplychain.duties.questions import Question, Subject
from supplychain.models import Deployment
from supplychain.models.duties import Audience, Disclosure

_NARROWNESS = {audience: rank for rank, audience in enumerate(Audience)}


@dataclass(frozen=True)
class Answer:
    question: Question
    is_given: bool
    audience: Audience
    text: str | None  # None: not given, or not for this viewer


@dataclass(frozen=True)
class Version:
    version: int  # 0 until something is disclosed
    recorded_at: datetime | None
    by_operator: bool
    answers: list[Answer]
    changes: list[tuple[Answer, Answer]]  # before and after


def clearance(viewer: Actor, subject: Subject) -> Audience:
    """The narrowest audience that the viewer belongs to. Its authors read all of it."""
    author = questions.organisation_of(subject).pk
    if viewer.may(Right.READ, author) or viewer.may(Right.RELEASE, author):
        return Audience.AUDITORS
    if isinstance(subject, Deployment):
        is_granted = subject.pk in viewer.granted
    else:
        is_granted = bool(viewer.granted) and (
            selectors.served_by(subject).filter(pk__in=viewer.granted).exists()
        )
    if is_granted:
        return Audience.AUDITORS
    return Audience.RESEARCHERS if viewer.is_researcher else Audience.PUBLIC


def _stored(row: Disclosure, question: Question) -> tuple[str, Audience]:
    name = question.name
    return row.texts.get(name, ""), Audience(row.audiences.get(name, Audience.PUBLIC))


def _read(viewer: Actor, subject: Subject, rows: list[Disclosure]) -> list[list[Answer]]:
    """The answers of each row, newest first.

    A text has the narrowest audience that its field has had from then on. So widening a field
    opens no earlier text, and narrowing it closes them all.
    """
    cleared, asked = _NARROWNESS[clearance(viewer, subject)], questions.asked_of(subject)
    narrowest = dict.fromkeys(asked, Audience.PUBLIC)
    read: list[list[Answer]] = []
    for row in rows:
        read.append([])
        for question in asked:
            text, chosen = _stored(row, question)
            audience = max(narrowest[question], chosen, key=_NARROWNESS.__getitem__)
            narrowest[question] = audience
            shown = text if text and _NARROWNESS[audience] <= cleared else None
            read[-1].append(Answer(question, bool(text), audience, shown))
    return read


def _nothing() -> Disclosure:
    return Disclosure(version=0, by_operator=False, texts={}, audiences={})


def current(viewer: Actor, subject: Subject) -> Version:
    row = subject.disclosures.last() or _nothing()
    [answers] = _read(viewer, subject, [row])
    recorded_at = row.recorded_at if row.version else None
    return Version(row.version, recorded_at, row.by_operator, answers, [])


def history(viewer: Actor, subject: Subject) -> list[Version]:
    """The versions of a disclosure that the viewer may read, newest first."""
    rows = [*subject.disclosures.reverse(), _nothing()]
    read = _read(viewer, subject, rows)
    versions = []
    for n, row in enumerate(rows[:-1]):
        changes = [
            (before, after)
            for before, after in zip(read[n + 1], read[n], strict=True)
            if (before.is_given or after.is_given)
            and _stored(rows[n + 1], after.question) != _stored(row, after.question)
        ]
        versions.append(Version(row.version, row.recorded_at, row.by_operator, read[n], changes))
    return versions
