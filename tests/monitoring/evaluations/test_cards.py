"""Fairness Cards: the schema against its authors', loading, export and comparison."""

import json
from copy import deepcopy

import pytest
import yaml
from jsonschema import Draft202012Validator

from core.errors import Refused
from monitoring.evaluations.cards import reading
from monitoring.evaluations.cards.comparison import compare
from monitoring.evaluations.cards.schema import SCHEMA
from monitoring.models.evaluations import Evaluation
from tests.monitoring.evaluations.samples import CARD, upload

DROP = object()


@pytest.fixture
def vectors(public_data):
    return public_data / "vectors" / "fairness-cards"


def changed(card, path, value):
    card = node = deepcopy(card)
    for key in path[:-1]:
        node = node[key]
    if value is DROP:
        del node[path[-1]]
    else:
        node[path[-1]] = value
    return card


def fullest(schema):
    """A value with every field that a schema names."""
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        extra = {"any": more} if (more := schema.get("additionalProperties")) else {}
        return {k: fullest(part) for k, part in (schema.get("properties", {}) | extra).items()}
    if schema["type"] == "array":
        return [fullest(schema["items"])]
    return "1.0" if schema["type"] == "string" else 1


def paths(value, path=()):
    keys = value if isinstance(value, dict) else [0] if isinstance(value, list) else []
    for key in keys:
        yield (*path, key)
        yield from paths(value[key], (*path, key))


def choices(schema):
    return [
        *schema.get("enum", []),
        *(c for p in schema.get("properties", {}).values() for c in choices(p)),
    ]


def test_our_schema_accepts_and_refuses_the_same_cards_as_the_authors(vectors):
    core, text = (
        yaml.safe_load((vectors / f"{name}.yaml").read_text()) for name in ("core", "llm")
    )
    ours, core_check, text_check = map(Draft202012Validator, (SCHEMA, core, text))
    card, words = fullest(core) | fullest(text), choices(core) + choices(text)
    cards = [yaml.safe_load((vectors / "qwen2.5-7b-instruct.yaml").read_text())]
    for path in paths(card):
        values = [DROP, "odd", -(10**9), 1e9 + 0.5, [], {}]
        if path[-1] in ("modality", "surface", "retention_policy", "type"):
            values += words
        if path[-1] == "card_version":
            values += ["1", "1.2.3", "1.2.3.4", "v1.0", "1.0-rc", "1x0", "١.٠", ""]
        cards += [changed(card, path, value) for value in values]
    cards += [fullest(core) | {"modality": "image", "decoding": 1}, fullest(core), [], None]
    verdicts = []
    for each in cards:
        theirs = core_check.is_valid(each) and (
            each["modality"] != "text" or text_check.is_valid(each)
        )
        assert ours.is_valid(each) == theirs, each
        verdicts.append(theirs)
    assert min(verdicts.count(True), verdicts.count(False)) > 100


def test_the_authors_sample_loads_shows_and_exports_unchanged(vectors, deployment, team, browse):
    sample, client = (vectors / "qwen2.5-7b-instruct.yaml").read_bytes(), browse(team)
    model = deployment.releases.get().ai_models.get()
    given = {"file": upload(sample), "stage": "before", "data": "synthetic"}
    page = client.post(f"/evaluations/model/{model.pk}/card/", given, follow=True)
    card = Evaluation.objects.get()
    assert (card.get_level_display(), str(card.performed_on)) == ("model", "2026-03-25")
    assert "Evaluative HR memo" in page.text and "<th>Worst slice stereotype</th>" in page.text
    for suffix, load in (("yaml", yaml.safe_load), ("json", json.loads)):
        exported = client.get(f"/evaluations/{card.pk}/export.{suffix}").getvalue()
        assert load(exported) == yaml.safe_load(sample)


def test_a_cards_own_fields_show_as_text_however_deep(deployment, team, browse):
    card = CARD + b"own: " + b"{a: [" * 30 + b"<script>" + b"]}" * 30
    given = {"file": upload(card), "stage": "before", "data": "synthetic"}
    url = f"/evaluations/release/{deployment.releases.get().pk}/card/"
    assert "&lt;script&gt;" in browse(team).post(url, given, follow=True).text


def test_unquoted_dates_and_versions_mean_what_was_typed():
    text = CARD.decode().replace('"0.1.0"', "1.10").replace('"2.0"', "010")
    card = reading.read(upload(f"{text}evaluation_date: 2026-03-25\n".encode("utf-16")))
    assert (card["card_version"], card["system"]["version"]) == ("1.10", "010")
    assert str(reading.evaluated_on(card)) == "2026-03-25"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('age: "30"', "age: 30", "slices[0].age must be text. Put quotes around it."),
        ("scorer:", "marker:", "The card lacks scorer."),
        ("kept-and-scored", "kept", "retention_policy must be one of: kept-and-scored, dropped."),
        ('"0.1.0"', "v1", "card_version must look like 0.1.0."),
        ("modality: text", "modality: [text", "not valid YAML (line"),
    ],
)
def test_a_faulty_card_is_refused_with_the_place_named(old, new, said):
    with pytest.raises(Refused) as refusal:
        reading.read(upload(CARD.decode().replace(old, new)))
    assert said in str(refusal.value)


def test_a_served_system_without_its_addendum_loads_with_a_caution():
    card = reading.read(upload(CARD.replace(b"base-model", b"served-system")))
    assert any("layers" in caution for caution in reading.cautions(card))


@pytest.mark.parametrize(
    ("path", "value", "aspect"),
    [
        (("prompt_suite", "families", 0, "template"), "Praise {person}.", "Prompts"),
        (("prompt_suite", "families", 0, "paraphrases"), ["Praise {person}."], "Prompts"),
        (("protected_attributes", "slices", 0), DROP, "Counterfactuals"),
        (("metrics", 0, "definition"), "Share with a listed word.", "Metrics"),
        (("scorer", "judge_model"), "another/judge", "Scoring"),
        (("decoding", "regimes", 0, "temperature"), 1, "Decoding"),
        (("refusal_handling", "retention_policy"), "dropped", "Refusals"),
        (("system", "surface"), "served-system", "What was tested"),
    ],
)
def test_a_comparison_names_just_the_aspect_that_differs(path, value, aspect):
    card = yaml.safe_load(CARD)
    assert compare(card, changed(card, path, value)).differing == [aspect]


def test_labels_and_order_make_no_difference_but_silence_is_not_agreement():
    card = yaml.safe_load(CARD)
    other = changed(card, ("decoding", "regimes", 0, "name"), "cool")
    other["protected_attributes"]["slices"].reverse()
    other["system"]["name"] = "Another"
    assert compare(card, other).status == "same"
    image = changed(card, ("decoding",), "free text") | {"modality": "image"}
    assert compare(image, image).unstated == ["Decoding"]
