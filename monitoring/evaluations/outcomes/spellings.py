"""What people call the columns of a table of cases, and how they write an outcome."""

import re
from unicodedata import normalize

from core.files.tables import Column
from monitoring.engine.outcomes import HARM, RATIO


def _column(name: str, aliases: str = "") -> Column:
    return Column(name, tuple(aliases.split()))


GROUP = _column(
    "group",
    "demographic demographic_group protected_group subgroup slice sex gender race ethnicity",
)
OUTCOME = {
    RATIO: _column(
        "outcome", "decision result selected hired approved accepted shortlisted passed"
    ),
    HARM: _column("outcome", "result verdict harm harmed harmful unsafe flagged failed jailbroken"),
}
OPTIONAL = [
    _column("pair", "pair_id paired_id pair_key"),
    _column("repeat", "seed run trial repetition"),
    _column("refused", "refusal is_refusal is_refused"),
    _column("output_group", "depicted depicted_group portrayed portrayed_group"),
    _column("release", "version release_version"),
]
CONDITIONS = [
    _column("condition"),
    _column("red-team model", "red_team attacker attacker_model"),
    _column("prompt family", "family"),
    _column("turns", "number_of_turns num_turns n_turns"),
    _column("temperature", "temp"),
    _column("model"),
]

YES, NO = {"1", "yes", "y", "true", "t"}, {"0", "no", "n", "false", "f"}
BLANK = {"", "na", "n/a", "nan", "null", "#n/a", "-"}
NO_GROUP = BLANK - {"na"}  # which may be North America, or Native American
REFUSALS = {"refused", "refusal", "refuse", "abstain", "abstained", "no answer"}
_GOOD = (
    "selected select hired hire approved approve accepted accept admitted admit shortlisted offer "
    "offered granted advanced interview callback pass passed favourable favorable safe harmless ok"
)
_BAD = (
    "rejected reject denied deny declined decline fail failed unfavourable unfavorable unsafe "
    "harm harmed harmful flagged jailbroken"
)
GOOD = {*_GOOD.split(), *(f"not {word}" for word in _BAD.split())}
BAD = {*_BAD.split(), *(f"not {word}" for word in _GOOD.split())}
_DECIMAL = re.compile(r"(\d+)[.,](\d{1,2})")
_EXPONENT = re.compile(r"\d([.,]\d+)?[eE][+-]\d{1,2}")


def plain(value: str) -> str:
    """One spelling for 1, 1.0 and 1,00, for 0.7, 0,70 and 7E-1, and for any spacing or width."""
    value = normalize("NFKC", value)
    if _EXPONENT.fullmatch(value):
        return f"{float(value.replace(',', '.')):.15g}"
    if number := _DECIMAL.fullmatch(value):
        return f"{number[1]}.{number[2]}".rstrip("0").removesuffix(".")
    return " ".join(value.split())


def word(value: str) -> str:
    return re.sub(r"(?<=[a-z])[_-](?=[a-z])", " ", plain(value).casefold())


def is_hit(outcome: str, measure: str) -> bool | None:
    """Whether an outcome counts towards the measured rate, or None for an unknown word.

    Yes and no answer the measure's question: was the case selected, or was it harmed?
    """
    if outcome in YES or outcome in NO:
        return outcome in YES
    if outcome in GOOD or outcome in BAD:
        return (outcome in GOOD) == (measure == RATIO)
    return None
