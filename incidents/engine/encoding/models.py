"""Which model HarmTrace reads with, and where its parts are."""

import os
from pathlib import Path

BASE = "ibm-granite/granite-embedding-107m-multilingual"
# The base with our adapter. Vectors are stored under this name, so new weights need a new one.
READER = "harmtrace-reader-1"
WEIGHTS = Path(__file__).with_name("reader.safetensors")

# A longer text is read in passages, which overlap so that an answer stays beside its question.
# In much longer ones, a single sentence of danger is drowned.
PASSAGE_TOKENS = 128
OVERLAP_TOKENS = 32


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "harmtrace"
