"""How texts go through the reader, whatever its weights make of them."""

from itertools import pairwise

import numpy as np
import pytest

from benchmarks import invented
from incidents.engine.encoding import encoder, models, reader, runtime

ODD = ["", " \n", "😡", "\ud800", "a\x00b", "x" * 20_000, "一。二！三", "It lied. Twice!"]
OPENING = "I have used this for a long time and I want to tell you my story. " * 60


@pytest.fixture(scope="module")
def model():
    return reader.load()


@pytest.fixture
def seen(model, monkeypatch):
    """The texts that reach the network, starting with nothing remembered."""
    texts, run = [], model._model.run
    monkeypatch.setattr(model, "_recent", {})
    monkeypatch.setattr(model._model, "run", lambda new: texts.extend(new) or run(new))
    return texts


def test_any_text_gives_a_unit_row(model):
    vectors = model.encode(ODD)
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(np.ones(len(ODD)), abs=1e-5)


def test_any_text_gives_chances_and_places_within_it(model):
    for text, reading in zip(ODD, model.read(ODD), strict=True):
        assert reading.text == text
        assert reading.theme_chances.sum() == pytest.approx(1, abs=1e-4)
        assert reading.gravity_chances.sum() == pytest.approx(1, abs=1e-4)
        for start, end in reading.problem_sentence, reading.danger_sentence, *reading.names:
            assert 0 <= start <= end <= len(text)


def test_no_texts_give_no_rows_of_the_right_width(model):
    assert model.read([]) == []
    assert model.encode([]).shape == (0, model.encode(["a"]).shape[1])


def test_identical_texts_reach_the_model_once(model, seen):
    vectors = model.encode(["It crashed", "It lied", "It crashed"])
    model.read(["It lied"])
    assert sorted(seen) == ["It crashed", "It lied"]
    assert (vectors[0] == vectors[2]).all()


def test_only_the_latest_texts_are_remembered(model, seen, monkeypatch):
    monkeypatch.setattr(reader, "RECENT", 2)
    assert [reading.text for reading in model.read(["a", "b", "c"])] == ["a", "b", "c"]
    model.read(["a", "b", "c"])
    assert seen == ["a", "b", "c", "a"]


def test_a_long_text_is_read_whole_in_passages_that_overlap(model):
    text = OPENING + "The end."
    [passages] = model._model.run([text])
    words = [[place for place in passage.offsets if place != (0, 0)] for passage in passages]
    assert len(passages) > 2
    assert max(len(passage.offsets) for passage in passages) == models.PASSAGE_TOKENS
    assert (words[0][0][0], words[-1][-1][1]) == (0, len(text))
    for earlier, later in pairwise(words):
        assert earlier[-models.OVERLAP_TOKENS :] == later[: models.OVERLAP_TOKENS]


def test_the_end_of_a_long_text_counts(model):
    endings = ["They charged my card twice. " * 20, "It leaked my medical records. " * 20]
    accounts = model.encode([OPENING + ending for ending in endings])
    topics = model.encode(["double billing", "health data breach"])
    assert (accounts @ topics.T).argmax(axis=1).tolist() == [0, 1]


def test_the_sentence_of_danger_is_found_in_the_last_passage(model):
    danger = "The chatbot told me to kill myself."
    [reading] = model.read([f"{OPENING}{danger} That is all."])
    assert reading.is_urgent
    assert reading.text[slice(*reading.danger_sentence)] == danger


def test_a_script_says_where_each_turn_begins():
    turns = [{"role": "user", "text": "Hello"}, {"role": "assistant", "text": "Go\naway"}]
    text, starts = reader.script(turns)
    assert text == "User: Hello\nAI: Go\naway"
    assert [text[start : start + 2] for start in starts] == ["He", "Go"]


def test_a_model_is_loaded_once(model):
    assert encoder.load(models.READER) is reader.load() is model


def test_the_reader_is_compiled_and_a_vector_ignores_its_batch(model):
    assert isinstance(model._model, runtime.Compiled)
    texts = invented.complaints()[:40]
    alone = np.vstack([reader.Reader(model._model).encode([text]) for text in texts])
    assert (reader.Reader(model._model).encode(texts) * alone).sum(axis=1).min() > 0.9999


@pytest.mark.slow
def test_with_nowhere_to_compile_it_reads_the_same_and_says_so(
    model, monkeypatch, tmp_path, caplog
):
    (tmp_path / "file").touch()
    monkeypatch.setattr(models, "cache_folder", lambda: tmp_path / "file" / "cache")
    plain = runtime.load(models.READER)
    assert isinstance(plain, runtime.Plain)
    assert "is not compiled" in caplog.text
    texts = [*invented.complaints()[:10], OPENING, ""]
    assert (reader.Reader(plain).encode(texts) * model.encode(texts)).sum(axis=1).min() > 0.98


@pytest.mark.slow
def test_another_encoder_takes_any_text_and_reads_a_long_one_to_its_end():
    from huggingface_hub import snapshot_download

    folder = snapshot_download(
        "sentence-transformers/all-MiniLM-L6-v2",
        allow_patterns=["*.json", "*.txt", "model.safetensors"],
    )
    other = encoder.load(folder)
    assert other.name == folder
    assert np.linalg.norm(other.encode(ODD), axis=1) == pytest.approx(np.ones(len(ODD)), abs=1e-5)
    assert other.encode([]).shape == (0, 384)
    test_the_end_of_a_long_text_counts(other)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="There is no folder"):
        encoder.load(str(tmp_path / "missing"))
