"""Recognises a folder that holds a copy of the base model, for a site with no network."""

import hashlib
import json
import os
from pathlib import Path

from incidents.engine.encoding.models import BASE

DIGEST = "db43c918cfbf18ef4f9ac077ed319e5ef4d19d5e3d3c2d6ebbdb3f2b45fb0875"
SAMPLED = 4096  # values of each tensor
_HALVES = {"BF16": 1, "F32": 2}  # of 16 bits, in one value


def digest(weights: Path) -> str:
    """Digest each tensor's shape and first values, in bfloat16 as the base is published.

    So it takes no time at start-up, and a copy that a library saved again still has it.
    """
    found = hashlib.sha256()
    with weights.open("rb") as file:
        length = min(int.from_bytes(file.read(8), "little"), 2**20)
        for name, tensor in sorted(json.loads(file.read(length)).items()):
            if name.startswith(("embeddings.", "encoder.")) and tensor["dtype"] in _HALVES:
                (start, end), halves = tensor["data_offsets"], _HALVES[tensor["dtype"]]
                file.seek(8 + length + start)
                values = memoryview(file.read(min(end - start, 2 * halves * SAMPLED))).cast("H")
                found.update(repr((name, tensor["shape"])).encode())
                found.update(values[halves - 1 :: halves].tobytes())
    return found.hexdigest()


def is_base(name: str) -> bool:
    """Whether a name is the base model's, or that of a folder with its weights."""
    try:
        return name == BASE or digest(Path(name) / "model.safetensors") == DIGEST
    except (OSError, ValueError, TypeError, AttributeError, KeyError):  # no weights that it reads
        return False


def source() -> str:
    """Where the reader's base is loaded from: `HARMTRACE_ENCODER` if that is a copy, or the hub."""
    asked = os.environ.get("HARMTRACE_ENCODER", "")
    return asked if asked and is_base(asked) else BASE
