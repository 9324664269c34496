"""What the fuzz tests share: how deep they go, awkward values, and ways to damage a file."""

import copy
import json
import os
import signal
from contextlib import contextmanager

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

DEPTH = int(os.environ.get("HARMTRACE_TEST_FUZZ", "1"))  # also the seed
HANG = 60  # seconds of this process's CPU time for one input, so a busy machine cannot reach it

TEXTS = [
    "a\0b",
    "\ud800",
    "",
    " ",
    "é" * 3000,
    "²",
    "٣",
    "9" * 30,
    "-1",
    "%",
    "\n",
    "NaN",
    "0001-01-01",
    "9999-12-31",
    "0001-01-01T00:00:00+23:59",
    "9999-12-31T23:59:59-23:59",
    "http://[",
    "a/b",
    "İß",
    "{0}{x}%s",
]
NUMBERS = [0, -1, 2**31, 2**63 - 1, 2**63, 10**400, 1e308, 0.5]
VALUES = [*TEXTS, *NUMBERS, None, True, [], {}, [None], [[]], [{}], ["a\0"], {"a\0": "\ud800"}]
SPLICES = [
    *(text.encode(errors="surrogatepass") for text in TEXTS),
    *(bytes([byte]) for byte in b"\0\xff\xe9\r\t\"',;:[]{}&*!#|\\"),
    b"\xef\xbb\xbf",
    b"\xff\xfe",
    b"---\n",
    b"!!binary ",
    b"<<: ",
    b"1e999",
    b"9" * 5000,
    b"[" * 2000,
    b" " * 5000,
    b'"' * 2001,
]


def each(strategy, count):
    """Call the decorated function at once, on seeded examples."""

    def run(function):
        limits = settings(
            max_examples=count * DEPTH,
            derandomize=False,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        seed(DEPTH)(limits(given(strategy)(function)))()

    return run


class Hang(BaseException):
    """No `except Exception` may turn it into a refusal."""


@contextmanager
def no_hang():
    def interrupt(number, frame):
        raise Hang

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@st.composite
def damaged(draw, *samples):
    """A sample's bytes, with a few stretches cut, repeated or replaced."""
    data = draw(st.sampled_from(samples))
    data = data.encode() if isinstance(data, str) else data
    chance = draw(st.randoms(use_true_random=True))  # Hypothesis's own would favour the start
    for _ in range(draw(st.integers(1, 3))):
        start = chance.randint(0, len(data))
        end = start + chance.choice([0, 0, 1, 1, 4, 30, len(data)])
        new = chance.choice([b"", chance.randbytes(1), data[start:end] * 3, *SPLICES])
        data = data[:start] + new + data[end:]
    return data


def places(value):
    """Each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@st.composite
def reshaped(draw, *samples):
    """A JSON value with a few parts dropped, swapped or replaced: it gets past the syntax."""
    value = copy.deepcopy(draw(st.sampled_from(samples)))
    chance = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 2))):
        if found := list(places(value)):
            (holder, key), (other, other_key) = chance.choice(found), chance.choice(found)
            if chance.random() < 0.15:
                del holder[key]
            else:
                new = other[other_key] if chance.random() < 0.2 else chance.choice(VALUES)
                holder[key] = copy.deepcopy(new)
    return value


def documents(*samples):
    """JSON files, damaged in their shape or in their bytes."""
    shapes = reshaped(*samples).map(lambda value: json.dumps(value).encode())
    return shapes | damaged(*map(json.dumps, samples))
