"""A PostgreSQL, a Redis and a disk of the tests' own, which they may stop, flush and fill."""

import errno
import os
import resource
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import redis

from tests.servers import free_port, wait_for


class Postgres:
    def __init__(self):
        found = [*Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), shutil.which("pg_ctl")]
        if not found[0]:
            pytest.skip("Install PostgreSQL (apt install postgresql).")
        self.program, self.port = found[0], free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self.folder = Path(tempfile.mkdtemp(prefix="harmtrace-postgres-"))
        self.as_owner = []
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(self.folder, "postgres")
            self.as_owner = ["runuser", "-u", "postgres", "--"]
        self.control("init", "-o", "-U postgres -A trust -E UTF8 --no-locale --no-sync")

    def control(self, *arguments, check=True):
        command = [*self.as_owner, self.program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, cwd="/", stdout=subprocess.DEVNULL, check=check)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder}"
        self.control("start", "-w", "-t", "300", "-l", self.folder / "log", "-o", options)

    def crash(self):
        """With no checkpoint, so that the next start must recover."""
        self.control("stop", "-m", "immediate", check=False)

    def remove(self):
        self.crash()
        shutil.rmtree(self.folder)


class Redis:
    def __init__(self, folder):
        if not shutil.which("redis-server"):
            pytest.skip("Install Redis (apt install redis-server).")
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)

        def answers():
            with suppress(redis.ConnectionError):
                return self.client.ping()

        wait_for(answers)

    def crash(self):
        self.process.kill()
        self.process.wait()


def family(pid):
    """A process and its descendants."""
    yield pid
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # a thread has ended
            for child in children.read_text().split():
                yield from family(int(child))


@contextmanager
def small_disk(folder, megabytes):
    """Mount a tmpfs on the folder, where that is permitted."""
    folder.mkdir(parents=True, exist_ok=True)
    command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=700", "tmpfs", folder]
    is_mounted = subprocess.run(command, capture_output=True, check=False).returncode == 0
    try:
        yield
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def full(folder, server):
    """Fill a small disk. Without one, have the kernel refuse to let the server's files grow."""
    if folder.is_mount():
        with pytest.raises(OSError) as caught, (folder / "filler").open("wb", 0) as filler:
            while True:
                filler.write(bytes(2**20))
        assert caught.value.errno == errno.ENOSPC
        try:
            yield
        finally:
            (folder / "filler").unlink()
    else:
        soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
        for pid in family(server.pid):
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, hard))
        try:
            yield
        finally:
            for pid in family(server.pid):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (soft, hard))
