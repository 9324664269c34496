"""A pytest plugin that serves a real, tiny language model on loopback with Ollama."""

import os
import shutil
import socket
import subprocess
import time
from typing import NamedTuple

import pytest

HUB_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
NAME = "smollm2"


class LanguageModel(NamedTuple):
    base_url: str
    model: str


@pytest.fixture(scope="session")
def language_model(tmp_path_factory):
    if not shutil.which("ollama"):
        pytest.skip("Needs ollama on PATH: see ollama.com, or conda-forge's package `ollama`.")
    from huggingface_hub import snapshot_download

    home = tmp_path_factory.mktemp("ollama")
    # Ollama refuses the symbolic links that the hub's cache is made of.
    weights = snapshot_download(HUB_MODEL, allow_patterns=["config.json", "tok*", "*.safetensors"])
    shutil.copytree(weights, home / "weights")
    # On a busy machine, threads that wait for each other are slower than one.
    (home / "Modelfile").write_text("FROM ./weights\nPARAMETER num_thread 1\n")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    host = f"127.0.0.1:{address[1]}"
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OLLAMA_HOST": host,
        "OLLAMA_NO_CLOUD": "1",
    }
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen(["ollama", "serve"], env=env, stdout=log, stderr=log)
        try:
            _wait_for(address)
            for command in (["create", NAME], ["run", NAME, ""]):
                subprocess.run(
                    ["ollama", *command],
                    cwd=home,
                    env=env,
                    check=True,
                    timeout=300,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
            yield LanguageModel(f"http://{host}/v1", NAME)
        finally:
            server.terminate()
            server.wait()
    shutil.rmtree(home)


def _wait_for(address):
    for _ in range(300):
        with socket.socket() as attempt:
            if attempt.connect_ex(address) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError("Ollama did not start.")
