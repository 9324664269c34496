"""Runs a model on texts: compiled for ONNX Runtime, or else under PyTorch."""

import hashlib
import logging
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from incidents.engine.encoding import base_copy, models

logger = logging.getLogger(__name__)

FORMAT = 3  # of a compiled model; another number compiles again
TOKENS_AT_ONCE = 320  # a batch whose activations stay in the processor's cache
MAX_THREADS = 8

Tokens = NDArray[np.int64]


class Passage(NamedTuple):
    """Part of a text: where each of its tokens lies, and what the network made of it."""

    offsets: list[tuple[int, int]]
    outputs: Sequence[NDArray[np.float32]]


class Model:
    """A tokenizer and a network, whose first output is a unit vector."""

    tokenizer: Tokenizer
    pad: int

    def forward(self, ids: Tokens, mask: Tokens) -> Sequence[NDArray[np.float32]]:
        raise NotImplementedError

    def run(self, texts: Sequence[str]) -> list[list[Passage]]:
        """Return the passages of each text."""
        # The tokenizer refuses lone surrogates, which JSON can carry.
        encoded = self.tokenizer.encode_batch([t.encode(errors="replace").decode() for t in texts])
        cut = [[first, *first.overflowing] for first in encoded]
        longest_first = sorted(chain(*cut), key=len, reverse=True)
        batches, start = [], 0
        while start < len(longest_first):
            count = max(TOKENS_AT_ONCE // len(longest_first[start]), 1)
            batches.append(longest_first[start : start + count])
            start += count
        with ThreadPoolExecutor(_threads()) as pool:
            outputs = chain.from_iterable(pool.map(self._run_batch, batches))
            found = dict(zip(map(id, longest_first), outputs, strict=True))
        return [[Passage(part.offsets, found[id(part)]) for part in own] for own in cut]

    def _run_batch(self, batch: list[Encoding]) -> Iterator[Sequence[NDArray[np.float32]]]:
        ids = np.full((len(batch), len(batch[0])), self.pad, dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, part in enumerate(batch):
            ids[row, : len(part)], mask[row, : len(part)] = part.ids, 1
        return zip(*self.forward(ids, mask), strict=True)


class Compiled(Model):
    """A model run by ONNX Runtime, from a folder that `compiling` wrote.

    It needs no PyTorch, which is slow to import.
    """

    def __init__(self, folder: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # for builds that ignore the environment
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole batches run side by side instead
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, ["CPUExecutionProvider"]
        )
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.pad = int((folder / "pad.txt").read_text())

    def forward(self, ids: Tokens, mask: Tokens) -> Sequence[NDArray[np.float32]]:
        return self._session.run(None, {"ids": ids, "mask": mask})


class Plain(Model):
    """A model under PyTorch, in float32."""

    def __init__(self, name: str, weights: Path = models.WEIGHTS) -> None:
        with _quiet():
            from incidents.engine.encoding.network import Embedder, ReaderNetwork

            model = _base() if name == models.READER else _pretrained(name)
        _compute_in_float32(model)
        model[0].auto_model.set_attn_implementation("eager")  # exports to the fewest operations
        is_ours = name == models.READER
        self.network = ReaderNetwork(model).restored(weights) if is_ours else Embedder(model)
        self.network.eval().requires_grad_(False)
        self.tokenizer, self.pad = model.tokenizer.backend_tokenizer, model.tokenizer.pad_token_id
        length = min(models.PASSAGE_TOKENS, model.max_seq_length)
        self.tokenizer.enable_truncation(length, stride=min(models.OVERLAP_TOKENS, length // 4))
        self.tokenizer.no_padding()

    def forward(self, ids: Tokens, mask: Tokens) -> Sequence[NDArray[np.float32]]:
        import torch

        return [part.numpy() for part in self.network(torch.tensor(ids), torch.tensor(mask))]


def _pretrained(source: str) -> Any:
    from sentence_transformers import SentenceTransformer

    try:  # ask the network only if it is not on disk
        return SentenceTransformer(source, device="cpu", local_files_only=True)
    except (OSError, ValueError):
        return SentenceTransformer(source, device="cpu")


def _base() -> Any:
    try:
        return _pretrained(base_copy.source())
    except (OSError, ValueError) as error:
        raise OSError(
            f"Masking and assessing need the model {models.BASE}, and it did not load. With no "
            "network, run `harmtrace prepare_encoder` on a machine that has one, and copy its "
            "~/.cache/huggingface here."
        ) from error


def load(name: str) -> Model:
    """Load our reader, a hub model or a folder, compiling it on its first use on this machine."""
    if Path(name).is_absolute() and not Path(name).is_dir():  # known without importing PyTorch
        raise FileNotFoundError(f"There is no folder {name}.")
    files = sorted(path for path in Path(name).rglob("*") if path.is_file())
    state = [(str(path.resolve()), path.stat().st_mtime_ns) for path in files]
    adapter = models.WEIGHTS.read_bytes() if name == models.READER else b""
    key = hashlib.sha256(repr((FORMAT, name, state)).encode() + adapter).hexdigest()[:16]
    folder = models.cache_folder() / f"encoder-{key}"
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
