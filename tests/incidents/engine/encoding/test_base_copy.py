"""A site with no network, whose encoder is a local folder."""

import os
import subprocess
import sys

import pytest

from incidents.engine.encoding import base_copy, models

OFFLINE = """
from django.conf import settings
from incidents.engine.encoding import models, runtime
print(settings.ENCODER)
runtime.Plain(models.READER)
"""


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The base as its library saves it, and a model that was trained on from it."""
    from sentence_transformers import SentenceTransformer

    model, root = (
        SentenceTransformer(models.BASE, local_files_only=True),
        tmp_path_factory.mktemp("m"),
    )
    model.float().save(str(root / "copy"), create_model_card=False)
    model[0].auto_model.encoder.layer[-1].output.dense.weight.data *= 1.1
    model.save(str(root / "tuned"), create_model_card=False)
    return root / "copy", root / "tuned"


def load_offline(folder, tmp_path):
    environment = {
        "DJANGO_SETTINGS_MODULE": "harmtrace.settings",
        "HARMTRACE_DATA": str(tmp_path),
        "HARMTRACE_ENCODER": str(folder),
        "HF_HOME": str(tmp_path),
        "HF_HUB_OFFLINE": "1",
    }
    command = [sys.executable, "-c", OFFLINE]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=False
    )


@pytest.mark.slow
def test_a_copy_of_the_base_serves_as_the_readers(folders, tmp_path):
    done = load_offline(folders[0], tmp_path)
    assert (done.returncode, done.stdout.strip()) == (0, models.READER), done.stderr


@pytest.mark.slow
def test_with_another_model_the_error_says_what_to_do(folders, tmp_path):
    done = load_offline(folders[1], tmp_path)
    assert done.stdout.strip() == str(folders[1])
    assert "run `harmtrace prepare_encoder` on a machine" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    "content", [b"", b"\xff" * 99, b"\2\0\0\0\0\0\0\0[]", b"\2\0\0\0\0\0\0\0{}"]
)
def test_a_folder_of_anything_else_is_no_copy(tmp_path, content):
    (tmp_path / "model.safetensors").write_bytes(content)
    assert not base_copy.is_base(str(tmp_path))
