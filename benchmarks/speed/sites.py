"""Scratch sites, in processes of their own."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import urlopen

import psycopg

ROOT = Path(__file__).resolve().parents[2]
LARGE = {size: f"harmtrace_bench_{size}" for size in (100_000, 1_000_000)}


def service(name: str) -> str:
    if url := os.environ.get(f"HARMTRACE_TEST_{name}"):
        return url
    raise SystemExit(f"Set HARMTRACE_TEST_{name}, or use `make bench` (docs/benchmarks.md).")


def database_url(name: str) -> str:
    return f"{service('POSTGRES').rpartition('/')[0]}/{name}"


def administer(statement: str) -> psycopg.Cursor[Any]:
    with psycopg.connect(service("POSTGRES"), autocommit=True) as connection:
        return connection.execute(statement.encode())


def drop_large() -> None:
    for name in LARGE.values() if os.environ.get("HARMTRACE_TEST_POSTGRES") else ():
        administer(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


def wait_for(condition: Callable[[], object], seconds: float = 900) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("The site made no progress.")
        time.sleep(0.2)


class Site:
    def __init__(self, folder: Path, cleanup: ExitStack, **variables: str) -> None:
        self.folder, self._cleanup = folder, cleanup
        own = ("HARMTRACE_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL", "OMP_NUM_THREADS")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(own)} | {
            "DJANGO_SETTINGS_MODULE": "harmtrace.settings",
            "HARMTRACE_DATA": str(folder / "data"),
            "PYTHONPATH": str(ROOT),
            **variables,
        }

    def python(self, *arguments: object) -> str:
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr)
        return done.stdout

    def run(self, *arguments: object) -> str:
        return self.python(ROOT / "manage.py", *arguments)

    def ask(self, module: str, *arguments: object) -> Any:
        """Run a module on this site, and read the JSON that it prints."""
        return json.loads(self.python("-m", module, *arguments))

    def start(self, *arguments: object) -> None:
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
        )
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.terminate)

    def serve(self, *arguments: object) -> int:
        """Start a server that takes `--port`, and give its port."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.start(*arguments, "--port", port)

        def is_up() -> bool:
            try:
                return urlopen(f"http://127.0.0.1:{port}/healthz").status == 200
            except OSError:
                return False

        wait_for(is_up, 120)
        return port

    def count(self, table: str) -> int:
        with psycopg.connect(self.environment["DATABASE_URL"]) as connection:
            return connection.execute(f"SELECT count(*) FROM {table}".encode()).fetchall()[0][0]


@contextmanager
def large() -> Iterator[Site]:
    """A site whose process can turn to either large database. Each is filled if it is missing."""
    with scratch() as site:
        for size, name in LARGE.items():
            if not administer(f"SELECT 1 FROM pg_database WHERE datname = '{name}'").rowcount:
                print(f"Making {size:,} synthetic reports.", file=sys.stderr)
                administer(f"DROP DATABASE IF EXISTS {name}_draft WITH (FORCE)")
                administer(f"CREATE DATABASE {name}_draft")
                site.environment["DATABASE_URL"] = database_url(f"{name}_draft")
                site.python("-m", "benchmarks.speed.synthetic", size)
                administer(f"ALTER DATABASE {name}_draft RENAME TO {name}")
            site.environment["DATABASE_URL"] = database_url(name)
        yield site


def turn_to(size: int) -> None:
    """Within a process of the large site."""
    from django.db import connection

    connection.close()
    connection.settings_dict["NAME"] = LARGE[size]
    connection.ensure_connection()


@contextmanager
def scratch(*, production: bool = False, **variables: str) -> Iterator[Site]:
    """An empty data folder: embedded, or with a new PostgreSQL database and Redis."""
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(TemporaryDirectory()))
        if production:
            name = f"harmtrace_bench_{secrets.token_hex(4)}"
            administer(f"CREATE DATABASE {name}")
            cleanup.callback(administer, f"DROP DATABASE {name} WITH (FORCE)")
            variables |= {"DATABASE_URL": database_url(name), "REDIS_URL": service("REDIS")}
        yield Site(folder, cleanup, **variables)
