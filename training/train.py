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

from incidents.engine.encoding import encoder
from incidents.engine.encoding.models import BASE, WEIGHTS
from incidents.engine.encoding.network import Adapted, ReaderNetwork
from incidents.themes import FLAGS, THEMES
from training import corpus, examples
from training.examples import UNKNOWN, Example

STEPS = 2600
TEMPERATURE = 0.07
APART = 0.2
MAX_TOKENS = 224
FIRST_POSITION = 2  # XLM-RoBERTa counts from after its padding
IN_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()  # then several times faster
THEME_IDS = [*THEMES, corpus.NO_PROBLEM]
KINDS = [theme.kind for theme in THEMES.values()] + [corpus.NO_PROBLEM]
KIND_OF_THEME = torch.tensor([[a == b for b in sorted(set(KINDS))] for a in KINDS]).float()


def batches(leave_out: bool) -> Iterator[list[list[Example]]]:
    """Yield each step's examples, in sets whose problems are told apart from each other."""

    def products(folder: str) -> list[corpus.Product]:
        found = corpus.products(folder)
        return [each for each in found if not (leave_out and each in corpus.left_out(found))]

    complaints, talks, news = map(products, ("complaints", "conversations", "headlines"))
    sizes = [sum(len(problem.texts) for problem in each.problems) for each in complaints]
    mild = [problem for each in complaints for problem in each.problems if problem.gravity <= 2]
    grave = [problem for each in complaints for problem in each.problems if problem.gravity == 4]
    names = examples.Names()
    while True:
        product = random.choices(complaints, sizes)[0]
        yield [
            list(examples.complaints(product, mild, problems=14, wordings=2)),
            list(examples.conversations(random.choice(talks), problems=3)),
            list(examples.headlines(random.choice(news), events=4)),
            list(examples.one_subject()),
            [examples.in_passing(grave, mild), *(names.draw(product) for _ in range(8))],
        ]


def run(network: ReaderNetwork, tokenizer: Any, batch: list[Example]) -> list[Tensor]:
    """Return the network's outputs, then its marks' labels.

    Texts are packed several to a row, each attending to itself alone. That is twice as fast as
    padding them.
    """
    encoded = tokenizer.encode_batch(["".join(p.text for p in each.pieces) for each in batch])
    width = -(-max(map(len, encoded)) // 32) * 32
    places = torch.zeros(len(batch), width, dtype=torch.long)  # of each text's tokens in the rows
    labels = torch.full((len(batch), width, 3), UNKNOWN)
    ids, owners, positions = torch.zeros(3, len(batch) * width, dtype=torch.long)
    used = [0] * len(batch)
    for at, text in sorted(enumerate(encoded), key=lambda pair: -len(pair[1])):
        row = next(row for row, taken in enumerate(used) if taken + len(text) <= width)
        own = places[at, : len(text)] = row * width + used[row] + torch.arange(len(text))
        used[row] += len(text)
        ids[own], owners[own] = torch.tensor(text.ids), at + 1
        positions[own] = FIRST_POSITION + torch.arange(len(text))
        labels[at, 1 : len(text) - 1] = _labels(batch[at], text.offsets[1:-1])
    rows = np.count_nonzero(used)
    ids, owners, positions = (flat.view(-1, width)[:rows] for flat in (ids, owners, positions))
    apart = -1e4 * (owners[:, None, :, None] != owners[:, None, None, :])
    with torch.autocast("cpu", enabled=IN_BFLOAT16):
        packed = network.tokens(ids, apart, position_ids=positions)
    states, marks = (functional.embedding(places, part.flatten(0, 1).float()) for part in packed)
    mask = torch.arange(width) < torch.tensor([len(text) for text in encoded])[:, None]
    return [*network.wholes(states, marks, mask.long()), marks.flatten(0, 1), labels.flatten(0, 1)]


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


def overlap(vectors: Tensor, batch: list[Example]) -> Tensor:
    """How far different problems are above the similarity at which grouping would join them."""
    differ = torch.tensor([[a.problem != b.problem for a in batch] for b in batch])
    return (vectors @ vectors.T - APART)[differ].relu().mean()


def base_vectors() -> dict[str, Tensor]:
    """What the base model makes of each gist, less what all complaints have in common."""
    products = [*corpus.products("complaints"), *corpus.products("headlines")]
    texts = [text for each in products for p in each.problems for text in (p.summary, *p.texts)]
    gists = list(dict.fromkeys(map(examples.gist, texts)))
    vectors = torch.tensor(encoder.load(BASE).encode(gists))
    return dict(zip(gists, functional.normalize(vectors - vectors.mean(dim=0)), strict=True))


def drift(vectors: Tensor, batch: list[Example], base: dict[str, Tensor]) -> Tensor:
    """How far vectors are from the base model's, which knows far more subjects than the corpus."""
    rows = [at for at, example in enumerate(batch) if example.gist]
    return 1 - (vectors[rows] * torch.stack([base[batch[at].gist] for at in rows])).sum(1).mean()


def loss(
    network: ReaderNetwork, tokenizer: Any, base: dict[str, Tensor], sets: list[list[Example]]
) -> Tensor:
    batch = [example for each in sets for example in each]
    vectors, themes, gravities, flags, marks, labels = run(network, tokenizer, batch)
    complaints, talks, news, subject, _ = zip(
        vectors.split([len(each) for each in sets]), sets, strict=True
    )
    total = contrast(*complaints) + 0.2 * contrast(*talks) + 0.3 * contrast(*news)
    total += 0.2 * contrast(*subject) + 2 * overlap(*subject)
    total += 3 * drift(*complaints, base) + 3 * drift(*news, base)

    shares = torch.tensor([[each.themes.get(name, 0.0) for name in THEME_IDS] for each in batch])
    themes, shares = themes[shares.any(dim=1)], functional.normalize(shares[shares.any(dim=1)], p=1)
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


def untrained(model: Any) -> tuple[ReaderNetwork, Any]:
    """The base model with a blank adapter and heads, and its tokenizer."""
    tokenizer = model.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    network = ReaderNetwork(model.float()).eval()  # no dropout, which is slow on a processor
    network.base.set_attn_implementation("eager")
    for module in network.modules():
        if IN_BFLOAT16 and isinstance(module, Adapted):
            module.linear.bfloat16()
    return network, tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--leave-out", action="store_true", help="one product in eight")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    network, tokenizer = untrained(SentenceTransformer(BASE, device="cpu"))
    trained = network.trained()
    optimiser = torch.optim.AdamW(trained.values(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, options.steps, pct_start=0.06)
    base = base_vectors()
    steps = track(range(options.steps), "Training")
    for _, sets in zip(steps, batches(options.leave_out), strict=False):
        optimiser.zero_grad()
        loss(network, tokenizer, base, sets).backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1)
        optimiser.step()
        schedule.step()
    save_file({name: value.detach().half() for name, value in trained.items()}, options.output)


if __name__ == "__main__":
    main()
