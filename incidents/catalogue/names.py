"""Reading who a catalogue names, and which sector it means."""

import re

from supplychain.models import Sector

_CROWDS = (
    "actor advertiser agent applicant attacker author cloner companie creator criminal customer "
    "cybercriminal developer doctor driver employee employer fraudster hacker hospital "
    "impersonator individual influencer lawyer operator people phisher publisher researcher "
    "retailer scammer spreader student supporter suspect teacher teenager troll user worker"
)
_CROWD = "|".join(_CROWDS.split())
_NOBODY = re.compile(
    r"^(unknown|unnamed|unidentified|unspecified|undisclosed|unclear|various|multiple|anonymous"
    r"|several|alleged|suspected)\b|^(none|null|nan|n/?a|tb[cd]|other|not applicable)$|^@"
    rf"|\b(impersonating|targeting)\b|(?<!for )(?<!of )\b({_CROWD})s$|^({_CROWD})s? (in|at|from)\b"
    r"|^(users?|students?|people)$",
    re.IGNORECASE,
)
_ACRONYM = re.compile(r"^(\w)(.+?) ?\(\1[\w&.-]{1,9}\)$", re.IGNORECASE)
_SMALL = {"and", "at", "by", "de", "for", "in", "of", "on", "the"}
_CAPITALS = re.compile(r"ai|us|usa|uk|eu|[^aeiouy\W]{2,4}|\(\w{2,5}\)")

# The first that fits wins: "Govt - health" is health, and "Govt - tax" a public service.
_SECTORS = {
    Sector.INSURANCE: "insur",
    Sector.HEALTH: "health|medic|pharma",
    Sector.EDUCATION: "educat|school",
    Sector.HOUSING: "housing|real estate",
    Sector.JUSTICE: "polic[ei]|justice|immigration|law enforcement|prison|govt? - (security|home)",
    Sector.HIRING: "recruit|employment|human resources",
    Sector.CREDIT: "bank|financial|credit",
    Sector.INFRASTRUCTURE: "transport|automotive|logistics|energy|utilit|telecom",
    Sector.BENEFITS: "welfare|^gov(?!.*(defence|military|foreign|politics))",
    Sector.CONSUMER: "media|entertainment|retail|consumer|travel|tourism|gaming|beauty",
}


def organisations_in(name: str) -> list[str]:
    """List the organisations in a name.

    A placeholder or a crowd gives none, and "Parent/Subsidiary" gives both.
    """
    if _NOBODY.search(name):
        return []
    parts = [part.strip() for part in name.split("/")]
    if min(map(len, parts)) < 3:  # as in "Maersk A/S"
        parts = [name]
    plain = (_ACRONYM.sub(r"\1\2", part) for part in parts)
    return [part for part in plain if re.search(r"[^\W_]", part) and not _NOBODY.search(part)]


def from_slug(slug: str, text: str) -> str:
    """Turn AIID's slug, such as "openai", into the name as the entry's own text writes it."""
    if slug != slug.lower() or " " in slug:
        return slug
    words = [word for word in slug.split("-") if word]
    pattern = r"(?<!\w)" + "[ -]".join(map(re.escape, words)) + r"(?!\w)"
    for written in re.findall(pattern, text, re.IGNORECASE):
        if not written.islower():
            return written
    return " ".join(
        word.upper()
        if _CAPITALS.fullmatch(word)
        else word
        if at and word in _SMALL
        else word.capitalize()
        for at, word in enumerate(words)
    )


def sector_of(sectors: list[str]) -> str:
    for label in sectors:
        for sector, pattern in _SECTORS.items():
            if re.search(pattern, label, re.IGNORECASE):
                return sector
    return Sector.OTHER if {label.lower() for label in sectors} - {"multiple"} else ""
