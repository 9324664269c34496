"""Installs a CPU build of PyTorch, unless one is there. On Linux, pip would take a CUDA build."""

import os
import subprocess
import sys
from importlib.util import find_spec

VERSION = "2.13.0"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def pip_install(*arguments: str) -> bool:
    command = [sys.executable, "-m", "pip", "install", "--quiet", *arguments]
    done = subprocess.run(command, capture_output=True, check=False)
    return done.returncode == 0


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036  # this runs before pip can say so
        sys.exit("HarmTrace needs Python 3.11 or later. Try: make PYTHON=python3.11")
    if find_spec("torch") or sys.platform != "linux" or os.environ.get("TORCH") == "any":
        return  # pip's own choice will do
    print("Installing the CPU build of PyTorch.", file=sys.stderr)
    wanted = f"torch=={VERSION}+cpu"
    # First from wherever pip is set to look, then from PyTorch's own index.
    if not (pip_install(wanted) or pip_install("--no-deps", "--index-url", CPU_INDEX, wanted)):
        sys.exit(
            f"Could not get {wanted} from pip's sources or from {CPU_INDEX}. Install a build into "
            ".venv yourself, or run `make TORCH=any` to accept PyPI's, which is several GB."
        )


if __name__ == "__main__":
    main()
