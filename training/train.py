"""Fine-tunes the encoder on the corpus, and writes the adapter and heads into the package."""

import argparse
import random
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.progress import track
from safetensors.torch import save_file
from sentence_transformers import SentenceTransformer
from torch import Tensor
from torch.nn import functional

from incidents.engine.encoding.models import BASE, PASSAGE_TOKENS, WEIGHTS
from incidents.engine.encoding.network import ReaderNetwork
from incidents.themes import FLAGS, THEMES
from training import corpus, examples
from training.examples import UNKNOWN, Example

STEPS = 1500
TEMPERATURE = 0.07
TOKENS_AT_ONCE = 600
THEME_IDS = [*THEMES, corpus.NO_PROBLEM]
KINDS = [theme.kind for theme in THEMES.values()] + [corpus.NO_PROBLEM]
KIND_OF_THEME = torch.tensor([[a == b for b in sorted(set(KINDS))] for a in KINDS]).float()
# Whether a product is one of those that `--leave-out` keeps for choosing settings.
LEFT_OUT_EVERY = 8


def batches(leave_out: bool) -> Iterator[list[list[Example]]]:
    """Yield each step's examples, in sets whose problems are told apart from each other."""

    def products(folder: str) -> list[corpus.Product]:
        found = enumerate(corpus.products(folder), 1)
        return [product for at, product in found if at % LEFT_OUT_EVERY or not leave_out]

    complaints, talks, news = map(products, ("complaints", "conversations", "headlines"))
    sizes = [sum(len(problem.texts) for problem in each.problems) for each in complaints]
    names = examples.Names()
    while True:
        product = random.choices(complaints, sizes)[0]
        yield [
            list(examples.complaints(product, problems=14, wordings=2)),
            list(examples.conversations(random.choice(talks), problems=2)),
            list(examples.headlines(random.choice(news), events=4)),
            [names.draw(product) for _ in range(8)],
        ]


def run(network: ReaderNetwork, tokenizer: Any, batch: list[Example]) -> list[Tensor]:
    """Return the network's outputs, with all tokens' marks in one list beside their labels."""
    encoded = tokenizer.encode_batch(["".join(p.text for p in each.pieces) for each in batch])
    order = sorted(range(len(batch)), key=lambda row: -len(encoded[row].ids))
    outputs, left = [], order
    while left:  # in parts of like length, since padding would double the time
        width = len(encoded[left[0]].ids)
        count = sum(len(encoded[row].ids) > 0.7 * width for row in left[: TOKENS_AT_ONCE // width])
        part, left = left[:count], left[count:]
        ids = torch.full((count, width), network.base.config.pad_token_id)
        labels = torch.full((count, width, 3), UNKNOWN)
        for at, row in enumerate(part):
            length = len(encoded[row].ids)
            ids[at, :length] = torch.tensor(encoded[row].ids)
            labels[at, 1 : length - 1] = _labels(batch[row], encoded[row].offsets[1:-1])
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            *wholes, marks = network(ids, (ids != network.base.config.pad_token_id).long())
        outputs.append([*wholes, marks.flatten(0, 1), labels.flatten(0, 1)])
    *wholes, marks, labels = (torch.cat(column) for column in zip(*outputs, strict=True))
    return [*(whole.float()[np.argsort(order)] for whole in wholes), marks, labels]


def _labels(example: Example, offsets: list[tuple[int, int]]) -> Tensor:
    ends = list(accumulate(len(piece.text) for piece in example.pieces))
    marks = torch.tensor([(piece.problem, piece.danger, piece.name) for piece in example.pieces])
    return marks[np.searchsorted(ends, [end for _, end in offsets])]


def contrast(vectors: Tensor, batch: list[Example]) -> Tensor:
    """The supervised contrastive loss, over the examples that state one problem."""
    rows = [at for at, example in enumerate(batch) if example.problem]
    same = torch.tensor([[batch[a].problem == batch[b].problem for a in rows] for b in rows])
    itself = torch.eye(len(rows), dtype=torch.bool)
    scores = (vectors[rows] @ vectors[rows].T / TEMPERATURE).masked_fill(itself, -1e4)
    wanted = (same & ~itself).float()
    return functional.cross_entropy(scores, functional.normalize(wanted, p=1))


def loss(network: ReaderNetwork, tokenizer: Any, sets: list[list[Example]]) -> Tensor:
    batch = [example for each in sets for example in each]
    vectors, themes, gravities, flags, marks, labels = run(network, tokenizer, batch)
    parts = zip(vectors.split([len(each) for each in sets]), sets, (1, 0.2, 0.5), strict=False)
    total = sum(weight * contrast(own, each) for own, each, weight in parts)

    shares = torch.tensor([[each.themes.get(name, 0.0) for name in THEME_IDS] for each in batch])
    themes, shares = themes[shares.any(dim=1)], shares[shares.any(dim=1)]
    total += 0.7 * functional.cross_entropy(themes, shares, label_smoothing=0.05)
    kinds = (themes.softmax(dim=1) @ KIND_OF_THEME).log()
    total += 0.5 * functional.cross_entropy(kinds, shares @ KIND_OF_THEME)

    levels = torch.tensor([example.gravity - 1 for example in batch])
    raised = torch.tensor([[flag in each.flags for flag in FLAGS] for each in batch]).float()
    gravities, flags, raised, levels = (x[levels >= 0] for x in (gravities, flags, raised, levels))
    total += 0.4 * functional.cross_entropy(gravities, levels)
    danger = gravities[:, 3] - gravities[:, :3].logsumexp(dim=1)
    total += functional.binary_cross_entropy_with_logits(danger, (levels == 3).float())
    total += 2 * functional.binary_cross_entropy_with_logits(flags, raised)

    known = labels != UNKNOWN
    errors = functional.binary_cross_entropy_with_logits(marks, labels.float(), reduction="none")
    return total + (errors * known).sum(dim=0) / known.sum(dim=0) @ torch.tensor([0.5, 0.5, 10])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--leave-out", action="store_true", help="one product in eight")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    model = SentenceTransformer(BASE, device="cpu").float()
    tokenizer = model.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(PASSAGE_TOKENS)
    network = ReaderNetwork(model).eval()  # no dropout, which is slow on a processor
    trained = network.trained()
    optimiser = torch.optim.AdamW(trained.values(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, options.steps, pct_start=0.06)
    steps = track(range(options.steps), "Training")
    for _, sets in zip(steps, batches(options.leave_out), strict=False):
        optimiser.zero_grad()
        loss(network, tokenizer, sets).backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1)
        optimiser.step()
        schedule.step()
    save_file({name: value.detach().half() for name, value in trained.items()}, options.output)


if __name__ == "__main__":
    main()
