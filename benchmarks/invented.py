"""Invented texts from the training corpus, of which synthetic reports are made."""

from functools import cache

from training import corpus

PROBLEMS = 263  # as many as the published figures were measured with
LONGEST = 120  # characters, so that a complaint with its asides is as long as a usual report


def _short(texts: list[str]) -> list[str]:
    return [corpus.plain(text) for text in texts if len(text) <= LONGEST and "\n" not in text]


@cache
def problems() -> list[list[str]]:
    """The wordings of each problem."""
    every = (problem for product in corpus.products("complaints") for problem in product.problems)
    return [wordings for problem in every if (wordings := _short(problem.texts))][:PROBLEMS]


@cache
def complaints() -> list[str]:
    return [wording for problem in problems() for wording in problem]


@cache
def asides() -> list[str]:
    """Remarks that state no problem."""
    return _short([text for product in corpus.products("complaints") for text in product.idle])
