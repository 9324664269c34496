import rfc8785
from hypothesis import example, given
from hypothesis import strategies as st

from core.log import canonical

TEXT = st.text(st.characters(), max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)


def outcome(dumps, value):
    try:
        return dumps(value)
    except ValueError as error:
        return type(error)


@given(VALUES)
@example({"a": ["".join(map(chr, range(300))), "\u2028😀"], "B": {"": 2**53 - 1}})
@example({"😀": 1, "\uffff": 2})
@example([2**53, 1.0, "\ud800"])
@example("\ud800")
def test_the_quick_spelling_is_that_of_rfc_8785(value):
    assert outcome(canonical.dumps, value) == outcome(rfc8785.dumps, value)
