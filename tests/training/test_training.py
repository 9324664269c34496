"""The corpus is well formed, training learns from it, and new weights get a new name."""

import hashlib
import random

import pytest
import torch
from sentence_transformers import SentenceTransformer
from torch.nn import functional

from incidents.engine.encoding import models
from incidents.themes import FLAGS, THEMES
from training import corpus, train

# Sites read their reports again only if the name changes.
WEIGHTS_OF = {"harmtrace-reader-1": "e2858953473a0533"}


def test_the_readers_name_stands_for_its_weights():
    assert hashlib.sha256(models.WEIGHTS.read_bytes()).hexdigest()[:16] == WEIGHTS_OF[models.READER]


@pytest.mark.parametrize("folder", ["complaints", "conversations", "headlines"])
def test_each_problem_has_listed_labels_and_several_wordings(folder):
    products = corpus.products(folder)
    assert products
    for problem in (problem for product in products for problem in product.problems):
        assert problem.theme in THEMES and 1 <= problem.gravity <= 4, problem.summary
        assert set(problem.flags) <= set(FLAGS) and len(problem.texts) >= 2, problem.summary
        assert all(len(corpus.parts(text)) % 2 for text in problem.texts), problem.summary


def test_every_theme_has_complaints():
    taught = {p.theme for product in corpus.products("complaints") for p in product.problems}
    assert taught == set(THEMES)


def test_packed_texts_read_as_they_do_alone_and_a_step_lowers_the_loss():
    random.seed(0)
    torch.manual_seed(0)
    network, tokenizer = train.untrained(SentenceTransformer(models.BASE, device="cpu"))
    sets = next(train.batches(leave_out=False))
    with torch.no_grad():
        packed, alone = (train.run(network, tokenizer, some)[0] for some in (sets[0], sets[0][:1]))
    assert packed[0] @ alone[0] > 0.999

    gists = [example.gist for each in sets for example in each]
    base = dict(zip(gists, functional.normalize(torch.randn(len(gists), 384)), strict=True))
    optimiser = torch.optim.AdamW(network.trained().values(), lr=1e-4)
    before = train.loss(network, tokenizer, base, sets)
    before.backward()
    optimiser.step()
    assert train.loss(network, tokenizer, base, sets) < before
