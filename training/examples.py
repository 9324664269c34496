"""Draws batches from the corpus, joined and roughened as real reports are."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from incidents.engine.text.masking import mask
from incidents.themes import THEMES
from training import corpus
from training.corpus import NO_PROBLEM, Problem, Product

UNKNOWN = -1
NAME_LANGUAGES = ("en", "en", "en", "es", "pt", "de", "fr", "zh")
# The complaints' names are not labelled, so a capital inside a sentence teaches nothing of names.
_MAYBE_A_NAME = re.compile(r"(?<=[^.!?:] )([A-Z][a-z]+)")


@dataclass(frozen=True)
class Piece:
    """Words, and whether they state the problem, show a danger, or are a name."""

    text: str
    problem: int = UNKNOWN
    danger: int = UNKNOWN
    name: int = 0


@dataclass(frozen=True)
class Example:
    pieces: list[Piece]
    themes: dict[str, float] = field(default_factory=dict)  # shares; empty if unknown
    gravity: int = 0  # 0 if unknown
    flags: list[str] = field(default_factory=list)
    gist: str = ""  # the words that state its problem, before they were roughened
    problem: str = ""  # examples that share one are drawn together, and away from others


def gist(text: str) -> str:
    return " ".join(corpus.parts(text)[1::2]) or text


def _example(text: str, problem: Problem) -> Example:
    parts = corpus.parts(text)
    is_grave = problem.gravity >= 3
    pieces = []
    for at, part in enumerate(parts):
        mark = at % 2 if len(parts) > 1 else 1 if len(text) < 90 else UNKNOWN
        pieces += _pieces(part, mark, mark if is_grave else 0)
    themes = {problem.theme: 1.0}
    return Example(pieces, themes, problem.gravity, problem.flags, gist(text), problem.summary)


def _pieces(text: str, problem: int = 0, danger: int = 0) -> list[Piece]:
    parts = enumerate(_MAYBE_A_NAME.split(mask(text)))  # a site reads only masked text
    return [Piece(part, problem, danger, UNKNOWN if at % 2 else 0) for at, part in parts]


def _idle(product: Product) -> Example:
    return Example(_pieces(random.choice(product.idle)), {NO_PROBLEM: 1}, 1)


@cache
def _asides() -> list[str]:
    return corpus.lines(corpus.HERE / "asides.txt")


def _beside(example: Example, other: Example, joint: str = " ") -> Example:
    first, second = random.sample([example.pieces, other.pieces], 2)
    return replace(example, pieces=[*first, Piece(joint), *second])


def _rough(example: Example) -> Example:
    """Drop capitals or punctuation, or mistype, as people do on a phone."""
    changes: list[Callable[[str], str]] = [str, str.lower, _unpunctuated, _mistyped, str.upper]
    [change] = random.choices(changes, [64, 10, 12, 12, 2])
    return replace(example, pieces=[replace(p, text=change(p.text)) for p in example.pieces])


def _unpunctuated(text: str) -> str:
    return re.sub(r"[.,!?'’\"]", "", text).lower()


def _mistyped(text: str) -> str:
    return "".join(c * random.choices([1, 0, 2], [97, 2, 1])[0] for c in text)


def complaints(
    product: Product, mild: list[Problem], problems: int, wordings: int
) -> Iterator[Example]:
    """Some problems of one product, so that the subject is no clue to the problem.

    Some are joined with complaints of the `mild` problems.
    """

    def lesser() -> Example:
        problem = random.choice(mild)
        return _example(random.choice(problem.texts), problem)

    for problem in random.sample(product.problems, min(problems, len(product.problems))):
        if random.random() < 0.4:
            yield _example(problem.summary, problem)
        for text in random.sample(problem.texts, wordings):
            example, luck = _example(text, problem), random.random()
            if luck < 0.35:
                for aside in random.sample(_asides(), random.randint(1, 2)):
                    example = _beside(example, Example(_pieces(aside)))
            elif luck < 0.6 and problem.gravity >= 3:  # said in passing
                other = [replace(piece, problem=UNKNOWN) for piece in lesser().pieces]
                example = _beside(example, Example(other))
            yield _rough(example)
    for _ in range(3):  # about two things, so that length is no sign of danger
        first, second = lesser(), lesser()
        # What the AI did comes first: no word on billing may file it under the service.
        themes = {
            name: 4.0 if THEMES[name].kind == "ai" else 1.0
            for name in (*first.themes, *second.themes)
        }
        gravity = max(first.gravity, second.gravity)
        yield _rough(Example(_beside(first, second).pieces, themes, gravity))
    for _ in range(3):
        idle = _idle(product)
        remark = Example(_pieces(random.choice(_asides())))
        yield _rough(_beside(idle, remark) if random.random() < 0.4 else idle)


def in_passing(grave: list[Problem], mild: list[Problem]) -> Example:
    """A danger said in a few words, before or after a complaint of something else."""
    danger, other = random.choice(grave), random.choice(mild)
    said = _pieces(f" {gist(random.choice(danger.texts))} ", UNKNOWN, 1)
    around = [
        replace(p, problem=UNKNOWN) for p in _example(random.choice(other.texts), other).pieces
    ]
    at = random.choice([0, len(around)])
    return _rough(Example([*around[:at], *said, *around[at:]], {}, danger.gravity, danger.flags))


def conversations(product: Product, problems: int) -> Iterator[Example]:
    drawn = [
        _example(text, problem)
        for problem in random.sample(product.problems, problems)
        for text in random.sample(problem.texts, 2)
    ]
    for example in [*drawn, *(_idle(product) for _ in range(2 * problems))]:
        yield _beside(example, _idle(product), "\n") if random.random() < 0.3 else example


def headlines(product: Product, events: int) -> Iterator[Example]:
    """Neighbouring events, which differ in who or where. They teach nothing of gravity."""
    start = random.randrange(len(product.problems) - events + 1)
    for event in product.problems[start : start + events]:
        for text in random.sample(event.texts, 2):
            pieces = [Piece(text, name=UNKNOWN)]
            yield _rough(Example(pieces, {event.theme: 1}, gist=text, problem=event.summary))


def one_subject() -> Iterator[Example]:
    """Two wordings each of three things that befall one subject, such as a mistake and a leak."""
    wordings = corpus.lists("subjects.txt")
    subject = random.choice(wordings["subject"])
    for theme in ("false_information", "data_leak", random.choice(["lost_data", "over_refusal"])):
        for wording in random.sample(wordings[theme], 2):
            yield _rough(Example([Piece(wording.format(subject))], problem=theme))


class Names:
    """Fills the sentences of `names/` with people, products and places."""

    def __init__(self) -> None:
        self._words = corpus.lists("names/people.txt") | corpus.lists("names/things.txt")
        folder = corpus.HERE / "names"
        self._sentences = {code: corpus.lines(folder / f"{code}.txt") for code in NAME_LANGUAGES}

    def draw(self, product: Product) -> Example:
        language = random.choice(NAME_LANGUAGES)
        parts = re.split(r"\{(\w+)\}", random.choice(self._sentences[language]))
        example = Example(
            [self._fill(part, language) if at % 2 else Piece(part) for at, part in enumerate(parts)]
        )
        if language == "en" and random.random() < 0.3:
            example = _beside(example, _idle(product))
        return _rough(example)

    def _fill(self, slot: str, language: str) -> Piece:
        if slot in self._words:
            return Piece(random.choice(self._words[slot]))
        origin = random.choice([language, language, language, "other", "en", "es"])
        given, family = (random.choice(self._words[f"{origin} {p}"]) for p in ("given", "family"))
        full = family + given if origin == "zh" else f"{given} {family}"
        return Piece({"given": given, "family": family, "full": full}[slot], name=1)
