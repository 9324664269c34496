"""Runs a model on short texts: compiled for ONNX Runtime, or else as its makers ship it."""

import hashlib
import logging
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from incidents.engine.encoding.cache import cache_folder

logger = logging.getLogger(__name__)

FORMAT = 1  # of a compiled model; another number compiles again
TOKENS_AT_ONCE = 320  # a batch whose activations stay in the processor's cache
MAX_THREADS = 8


class Compiled:
    """A model run by ONNX Runtime, from a folder that `compiling` wrote.

    It needs no PyTorch, which is slow to import.
    """

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()  # for builds that ignore the environment
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole batches run side by side instead
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, ["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._limit = self._tokenizer.truncation or {}
        self._pad = (self._tokenizer.padding or {})["pad_id"]
        self._tokenizer.no_padding()

    def token_starts(self, texts: list[str]) -> list[list[int]]:
        self._tokenizer.no_truncation()
        encoded = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        return [[start for start, _ in item.offsets] for item in encoded]

    def run(self, texts: list[str]) -> NDArray[np.float32]:
        self._tokenizer.enable_truncation(**self._limit)
        ids = [item.ids for item in self._tokenizer.encode_batch_fast(texts)]
        order = sorted(range(len(ids)), key=lambda row: -len(ids[row]))
        batches, start = [], 0
        while start < len(order):
            count = max(TOKENS_AT_ONCE // len(ids[order[start]]), 1)
            batches.append([ids[row] for row in order[start : start + count]])
            start += count
        with ThreadPoolExecutor(_threads()) as pool:
            return np.vstack(list(pool.map(self._run_batch, batches)))[np.argsort(order)]

    def _run_batch(self, batch: list[list[int]]) -> NDArray[np.float32]:
        ids = np.full((len(batch), len(batch[0])), self._pad, dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        return self._session.run(None, {"ids": ids, "mask": mask})[0]


class Plain:
    """The model under sentence-transformers, in float32."""

    def __init__(self, name: str) -> None:
        with _quiet():
            from sentence_transformers import SentenceTransformer

            try:  # ask the network only if it is not on disk
                self.model: Any = SentenceTransformer(name, device="cpu", local_files_only=True)
            except (OSError, ValueError):
                self.model = SentenceTransformer(name, device="cpu")
        _compute_in_float32(self.model)

    def token_starts(self, texts: list[str]) -> list[list[int]]:
        encoded = self.model.tokenizer(
            texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        return [[start for start, _ in offsets] for offsets in encoded["offset_mapping"]]

    def run(self, texts: list[str]) -> NDArray[np.float32]:
        return self.model.encode(texts, normalize_embeddings=True, show_progress_bar=False)


def load(name: str) -> Compiled | Plain:
    """Load a hub model or a local folder, compiling it on its first use on this machine."""
    if Path(name).is_absolute() and not Path(name).is_dir():  # known without importing PyTorch
        raise FileNotFoundError(f"There is no folder {name}.")
    files = sorted(path for path in Path(name).rglob("*") if path.is_file())
    state = [(str(path.resolve()), path.stat().st_mtime_ns) for path in files]
    key = hashlib.sha256(repr((FORMAT, name, state)).encode()).hexdigest()[:16]
    folder = cache_folder() / f"encoder-{key}"
    if not folder.exists():
        _compile(name, folder)
    if (folder / "model.onnx").exists():
        return Compiled(folder)
    model = Plain(name)  # if it is missing, this says so
    logger.warning("The encoder %s is not compiled (see %s), so it runs slowly.", name, folder)
    return model


def _compile(name: str, folder: Path) -> None:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / "compiling.lock"):
            if not folder.exists():
                # In a process of its own, which gives PyTorch's memory back when it ends.
                command = [
                    sys.executable,
                    "-m",
                    "incidents.engine.encoding.compiling",
                    name,
                    str(folder),
                ]
                subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        logger.warning("Cannot write to %s: %s", folder.parent, error)


def _threads() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(asked), 1) if asked.isdecimal() else min(os.cpu_count() or 1, MAX_THREADS)


def _compute_in_float32(model: Any) -> None:
    """Widen a model that ships as bfloat16, which most processors run several times slower.

    Lookup tables stay as stored and only the rows looked up are widened. The result is the same,
    and the default model needs about 300 MB less.
    """
    import torch

    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.register_forward_hook(lambda _module, _ids, rows: rows.float())
            continue
        for tensor in chain(module.parameters(recurse=False), module.buffers(recurse=False)):
            if tensor.is_floating_point():
                tensor.data = tensor.data.float()


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep the libraries' progress bars and advice off the operator's terminal."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from transformers.utils import logging as transformers_logging

        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        for library in ("sentence_transformers", "huggingface_hub"):
            logging.getLogger(library).setLevel(logging.ERROR)
        yield
