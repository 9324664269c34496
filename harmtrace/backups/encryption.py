"""Encrypting a backup with age as it is written, and opening it again."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import pyrage

from core.errors import Refused

MAGIC = b"age-encryption.org/"
MAX_IDENTITY_BYTES = 2**20


def recipients(setting: str) -> list[Any]:
    """Public keys, separated by commas. A wrong one is not repeated, since it may be a secret."""
    found = []
    for place, key in enumerate(re.split(r"\s*,\s*|\s+(?=age1)", setting.strip(" ,\n")), 1):
        kind = pyrage.ssh if key.startswith("ssh-") else pyrage.x25519
        try:
            found.append(kind.Recipient.from_str(key))
        except pyrage.RecipientError:
            raise Refused(
                f"HARMTRACE_BACKUP_RECIPIENT: key {place} is not a public key of age. "
                "One starts with “age1”: `age-keygen -y KEYFILE` prints it."
            ) from None
    return found


class _Output:
    """Keeps a failure to write, since pyrage does not report one among its last bytes."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.error: OSError | None = None

    def write(self, data: bytes) -> int:
        try:
            return self.file.write(data)
        except OSError as error:
            self.error = error
            raise

    def flush(self) -> None:
        """The file's owner does that."""

    @contextmanager
    def checked(self) -> Iterator[None]:
        try:
            yield
        finally:
            if self.error:
                raise self.error


@contextmanager
def encrypting(file: IO[bytes], to: Sequence[Any]) -> Iterator[IO[bytes]]:
    """A stream whose bytes reach the file encrypted. It is a pipe, so no plain byte is stored."""
    read_end, write_end = os.pipe()
    output = _Output(file)

    def encrypt() -> None:
        with os.fdopen(read_end, "rb") as plain:
            pyrage.encrypt_io(plain, output, to)

    with output.checked(), ThreadPoolExecutor(1) as pool:
        work = pool.submit(encrypt)
        with suppress(BrokenPipeError), os.fdopen(write_end, "wb") as stream:  # `work` says why
            yield stream
        work.result()


@contextmanager
def opened(source: Path, identity: Path | None, scratch: Path) -> Iterator[IO[bytes]]:
    """A backup's plain bytes. If it is encrypted, they are in a file that has no name."""
    with source.open("rb") as file:
        is_encrypted = file.read(len(MAGIC)) == MAGIC
        file.seek(0)
        if not is_encrypted:
            yield file
            return
        if identity is None:
            raise Refused(f"{source} is encrypted. Give the key's file with --identity FILE.")
        keys = _identities(identity)
        with TemporaryFile(dir=scratch) as plain:
            output = _Output(plain)
            with output.checked():
                try:
                    pyrage.decrypt_io(file, output, keys)
                except (pyrage.DecryptError, OSError) as error:
                    if "No matching keys" in str(error):
                        raise Refused(f"No key in {identity} opens {source}.") from None
                    raise Refused(f"{source} is damaged or cut short: {error}.") from None
            yield plain


def _identities(path: Path) -> list[Any]:
    """The keys in a file that `age-keygen` or `ssh-keygen` wrote."""
    with path.open("rb") as file:
        content = file.read(MAX_IDENTITY_BYTES)
    with suppress(pyrage.IdentityError):
        if keys := re.findall(rb"AGE-SECRET-KEY-1\w+", content):
            return [pyrage.x25519.Identity.from_str(key.decode()) for key in keys]
        return [pyrage.ssh.Identity.from_buffer(content)]
    raise Refused(
        f"{path} holds no private key that can be used. Give the file that `age-keygen` wrote, "
        "without a passphrase."
    )
