"""Outsiders run the offline commands with two packages installed."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
import runpy, sys
from importlib.metadata import packages_distributions

for module, owners in packages_distributions().items():
    if not {"harmtrace", "cryptography", "cffi", "rfc8785"} & set(owners):
        sys.modules.setdefault(module, None)
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


@pytest.mark.parametrize("command", ["audit.offline.verify", "audit.offline.witness"])
def test_an_offline_command_starts_with_only_cryptography_and_rfc8785(command):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, command, "--help"],
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stdout.startswith("usage:"), done.stderr
