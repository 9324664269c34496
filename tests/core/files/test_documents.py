import io

import pytest

from core.errors import Refused
from core.files import documents

BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
)


def load(data):
    file = io.BytesIO(data.encode() if isinstance(data, str) else data)
    return documents.parse(documents.read_text(file))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("text", ['{\r\n"name": "céleri"}', "# note\r\nname: céleri\r\n"])
def test_a_document_reads_the_same_however_it_was_saved(text, encoding):
    assert load(text.encode(encoding)) == {"name": "céleri"}


def test_yaml_gives_only_what_json_can_hold():
    text = 'day: 2026-13-45\n1: &x [.nan, "a\\0"]\nagain: *x'
    assert load(text) == {"day": "2026-13-45", "1": [None, "a\ufffd"], "again": [None, "a\ufffd"]}


@pytest.mark.parametrize(
    "data, cause",
    [
        pytest.param(BOMB, "aliases expand", id="alias bomb"),
        pytest.param("[" * 100_000, "nested", id="deep JSON"),
        pytest.param("a: " + "[" * 100_000, "nested", id="deep YAML"),
        pytest.param("[" + "9" * 5000 + "]", "too long", id="long number"),
        ("a: &a [*a]", "alias refers"),
        ("a: !!python/name:os.getcwd", "not valid YAML"),
        ("a: !!bool perhaps", "not valid YAML"),
        ('{"a": 1', "line 1, column 8"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (" \n", "empty"),
    ],
)
def test_a_bad_document_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refused, match=cause):
        load(data)
