"""Running PostgreSQL's own tools on the site's database."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import IO

from django.db import connection

from core.errors import Refused

_OPTIONS = {"sslmode", "sslrootcert", "sslcert", "sslkey", "options", "service", "passfile"}


def _run(tool: str, *arguments: str | Path, output: IO[bytes] | int = subprocess.DEVNULL) -> None:
    program = shutil.which(tool)
    if not program:
        raise Refused(f"{tool} is not on the PATH. Install PostgreSQL's client programs.")
    given = connection.settings_dict
    # In the environment, since other users can read a command line.
    known = {f"PG{name}": given[name] for name in ("HOST", "PORT", "USER", "PASSWORD")}
    known |= {f"PG{name.upper()}": v for name, v in given["OPTIONS"].items() if name in _OPTIONS}
    done = subprocess.run(
        [program, "--no-password", f"--dbname={given['NAME']}", *arguments],
        env=os.environ | {name: str(value) for name, value in known.items() if value},
        stdout=output,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode:
        raise Refused(f"{tool} failed: {done.stderr.strip()[-500:]}")


def dump(file: IO[bytes]) -> None:
    _run("pg_dump", "--format=custom", output=file)


def load(file: Path) -> None:
    _run("pg_restore", "--single-transaction", "--no-owner", "--no-privileges", file)
