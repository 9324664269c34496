"""What a Fairness Card must hold, as a JSON Schema.

The fields and their constraints are those of the two schemas that Mariia Vladimirova, Jean-Yves
Franceschi and Thibaut Issenhuth publish at github.com/mariiavladimirova/fairness-cards (2a1dcc3).
"""

from typing import Any

Schema = dict[str, Any]


def _record(needs: Schema, **optional: Schema) -> Schema:
    return {"type": "object", "required": list(needs), "properties": needs | optional}


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _map(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def _one_of(choices: str) -> Schema:
    return {"enum": choices.split()}


TEXT, NUMBER, WHOLE = ({"type": name} for name in ("string", "number", "integer"))
DAY, EMAIL, ADDRESS = (TEXT | {"format": name} for name in ("date", "email", "uri"))
TEXTS = _list(TEXT)


def _texts(names: str) -> dict[str, Schema]:
    return dict.fromkeys(names.split(), TEXT)


_SYSTEM = _record(
    _texts("name version"),
    surface=_one_of("base-model served-system"),
    checkpoint_url=ADDRESS,
    known_layers=TEXTS,
    **_texts("precision notes"),
)
_HARMS = ("representational_harms", "access_harms", "allocative_harms", "excluded")
_METRIC = _record(_texts("name definition"), threshold={"type": ["number", "string"]}, unit=TEXT)
_FAMILY = _record(_texts("id name template"), description=TEXT, paraphrases=TEXTS)
_REGIME = _record(
    {"temperature": NUMBER, "top_p": NUMBER}, name=TEXT, max_new_tokens=WHOLE, stop_sequences=TEXTS
)

_ANY_CARD = _record(
    {
        "card_version": TEXT | {"pattern": r"^[0-9]+(\.[0-9]+){1,2}$"},
        "modality": _one_of("text image audio video multimodal"),
        "system": _SYSTEM,
        "intended_use": _record({"in_scope": TEXTS, "out_of_scope": TEXTS}),
        "fairness_scope": _record({}, **dict.fromkeys(_HARMS, TEXTS)),
        "protected_attributes": _record({"slices": _list(_map(TEXT)), "operationalisation": TEXT}),
        "metrics": _list(_METRIC),
        "decision_rules": _list(_record({"rule": TEXT}, rationale=TEXT)),
        "reproducibility": _record(
            {"code_url": ADDRESS},
            seeds=_list(WHOLE),
            total_samples=WHOLE,
            **_texts("license data_release regen_command"),
        ),
    },
    evaluation_date=DAY,
    authors=_list(_record({"name": TEXT}, affiliation=TEXT, email=EMAIL, url=ADDRESS)),
)

_TEXT_CARD = _record(
    {
        "prompt_suite": _record(
            {"families": _list(_FAMILY), "total_prompts": WHOLE},
            occupations=TEXTS,
            **_texts("suite_name suite_hash attribute_insertion_rule"),
        ),
        "decoding": _record(
            {"regimes": _list(_REGIME)}, seeds_per_prompt=WHOLE, post_processing=TEXT
        ),
        "refusal_handling": _record(
            {"refusal_definition": TEXT, "retention_policy": _one_of("kept-and-scored dropped")},
            **_texts("deflection_definition refusal_style_rubric"),
        ),
        "scorer": _record(
            {"type": _one_of("lexical-rule model-judge human-rater hybrid")},
            inter_annotator_agreement=NUMBER,
            thresholds=_map(NUMBER),
            **_texts("patterns_file judge_model annotator_pool"),
        ),
    },
    served_system_addendum=_record(
        {},
        api_evaluation_window=_list(DAY),
        **_texts("system_prompt policy_classifier post_processing api_version"),
    ),
)

SCHEMA = _ANY_CARD | {"if": _record({"modality": {"const": "text"}}), "then": _TEXT_CARD}
