import numpy as np
import pytest
from incidents.engine.text.background import background

from incidents.engine.clustering.reference import Reference, reference_of
from incidents.engine.encoding import encoder, runtime


@pytest.fixture(scope="module")
def model():
    return encoder.load(encoder.models.READER)


def test_any_text_gives_a_unit_row(model):
    texts = ["", " \n", "😡", "\ud800", "a\x00b", "x" * 20_000, "一。二！三", "It lied. Twice!"]
    vectors = model.encode(texts)
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(np.ones(len(texts)), abs=1e-5)


def test_no_texts_give_no_rows_of_the_right_width(model):
    assert model.encode([]).shape == (0, model.encode(["a"]).shape[1])


def test_identical_texts_reach_the_model_once(model, monkeypatch):
    model.encode(["warm"])
    monkeypatch.setattr(model._memory, "_recent", {})  # what other tests have encoded
    seen, run = [], model._memory._run
    monkeypatch.setattr(model._memory, "_run", lambda parts: seen.extend(parts) or run(parts))
    vectors = model.encode(["It crashed", "It lied", "It crashed"])
    assert sorted(seen) == ["It crashed", "It lied"]
    assert (vectors[0] == vectors[2]).all()


def test_the_end_of_a_long_text_counts(model):
    opening = "I have used this for a long time and I want to tell you my story. " * 60
    endings = ["They charged my card twice. " * 20, "It leaked my medical records. " * 20]
    accounts = model.encode([opening + ending for ending in endings])
    topics = model.encode(["double billing", "health data breach"])
    assert (accounts @ topics.T).argmax(axis=1).tolist() == [0, 1]


def test_a_model_is_loaded_once(model):
    assert encoder.load(encoder.models.READER) is model


def test_a_reference_survives_being_stored(model):
    reference = reference_of(model)
    restored = Reference.from_bytes(reference.to_bytes())
    for name, array in vars(reference).items():
        assert (getattr(restored, name) == array).all()


def test_the_default_model_is_compiled_and_a_vector_ignores_its_batch(model):
    assert isinstance(model._model, runtime.Compiled)
    texts = background().complaints[:40]
    alone = np.vstack([model._model.run([text]) for text in texts])
    assert (model._model.run(texts) * alone).sum(axis=1).min() > 0.9999
