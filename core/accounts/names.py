"""Reducing the spellings of an organisation's name to one key."""

import re
import unicodedata

_LEGAL_FORMS = frozenset(
    "inc incorporated llc llp ltd limited plc corp corporation co company pbc "  # noqa: SIM905
    "gmbh ag sa sas sl srl bv nv ab oy pty".split()
)


def name_key(name: str) -> str:
    """The same for "Open AI", "openai" and "OpenAI, Inc."."""
    folded = unicodedata.normalize("NFKD", name.casefold().replace(".", ""))
    unaccented = re.sub("[\u0300-\u036f]", "", folded)
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in unaccented)
    words = "".join(kept).split()
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return "".join(words)[:200]
