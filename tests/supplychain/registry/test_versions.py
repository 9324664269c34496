"""Reading versions, and the names by which APIs call models."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supplychain.model_names import models_meant
from supplychain.versions import compare, parse, releases_meant


def meant(said, *listed):
    found = releases_meant([SimpleNamespace(version=version) for version in listed], said)
    return [item.version for item in found]


@pytest.mark.parametrize(
    "said",
    [
        "v4.0",
        "4",
        "4,0",
        "Version 4.0.0",
        "versión 4.0",
        "4.0.0 (418)",
        "4.0.0+418",
        "\uff14.\uff10",
        "4.0.0 build 418",
        "4.0.0(build 418)",
        "Helper 4.0",
        "Helper v4.0",
        "release/4.0",
        "4.0.",
    ],
)
def test_spellings_of_a_version_mean_it(said):
    assert meant(said, "3.9", "4.0.0", "4.0.0-beta.1", "4.0.1", "40") == ["4.0.0"]


def test_a_comma_is_a_point_and_ten_is_not_one():
    assert meant("2,1", "2.1", "2.10") == ["2.1"]
    assert meant("2,10", "2.1", "2.10") == ["2.10"]
    assert meant("2.10", "2.1") == meant("2.1", "2.10") == []


def test_a_build_number_tells_releases_apart_only_where_both_have_one():
    builds = ["4.0 (417)", "4.0 (418)"]
    assert meant("4.0+418", *builds) == ["4.0 (418)"]
    assert meant("4.0", *builds) == builds
    assert meant("4.0 (419)", *builds) == []


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("2.9", "2.10"),
        ("4.0.0 (418)", "5.0.0"),
        ("4.0.0 (99)", "4.0.0 (418)"),
        ("5.0.0-beta.1", "5.0.0"),
        ("5.0.0-beta.2", "5.0.0-beta.10"),
        ("5.0 beta 2", "5.0-rc1"),
        ("5.0-SNAPSHOT", "5.0"),
        ("4.0.0-hotfix", "4.1"),
        ("2026-03-09", "2026.10.01"),
        ("20260309", "2026-03-10"),
        ("iOS 4.2", "ios 10.0"),
    ],
)
def test_versions_are_ordered_as_versions(older, newer):
    assert (compare(older, newer), compare(newer, older)) == (-1, 1)


@pytest.mark.parametrize(
    "other", ["Aurora", "3f9a1c2", "1234567", "2026-03-01", "5.0.0-hotfix", "5.0.0-1", "iOS 17", ""]
)
def test_some_names_have_no_order(other):
    assert compare(other, "5.0.0") is None


@given(st.text("0123456789٣².,-+()v ab", max_size=20) | st.text(max_size=30))
def test_any_text_can_be_read_and_equals_itself(text):
    parse(text)
    assert compare(text, text) == 0


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("tinowl/chat-4", {1}),
        ("Chat-4", {1}),
        ("chat-4-2026-08-06", {1}),
        ("models/chat-4-latest", {1}),
        ("us.tinowl.chat-4-20260806-v1:0", {1}),
        ("router/tinowl/chat-4", {1}),
        ("chat-4-mini", {2}),
        ("chat-4.1", set()),
        ("rival/chat-4", set()),
    ],
)
def test_a_model_is_known_by_its_api_name(said, expected):
    assert models_meant(said, {1: "tinowl/chat-4", 2: "tinowl/chat-4-mini"}) == expected
