"""Receipt codes: 100 secret bits that a person can copy by hand."""

import re

from core import keys

ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's: no I, L, O or U
LENGTH = 20
_LOOKALIKES = str.maketrans("OIL", "011")


def derive(secret: str) -> str:
    """The receipt that belongs to a secret, so that a retry gets it again without storing it."""
    code = "".join(ALPHABET[byte % 32] for byte in keys.derive("receipt", secret.encode()))
    return spell(code[:LENGTH])


def spell(typed: str) -> str:
    """A receipt in its usual form, however it was typed."""
    code = re.sub(r"[\W_]", "", typed[:100].upper()).translate(_LOOKALIKES)
    return "-".join(code[start : start + 4] for start in range(0, len(code), 4))


def hashed(typed: str) -> str:
    return keys.fingerprint("receipt hash", spell(typed))
