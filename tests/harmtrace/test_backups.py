"""Backups are encrypted with age, and leave no plain copy."""

import errno
import io
import shutil
import subprocess
import zipfile

import pyrage
import pytest
from django.core.management import CommandError, call_command

from core.errors import Refused
from harmtrace.backups import archive, encryption
from tests.servers import Site

KEY = pyrage.x25519.Identity.generate()


@pytest.mark.slow
def test_age_opens_a_backup_and_restore_does_with_either_key(tmp_path):
    if not (shutil.which("age") and shutil.which("age-keygen")):
        pytest.skip("Install age.")
    key, backups, new = tmp_path / "key.txt", tmp_path / "backups", tmp_path / "new"
    subprocess.run(["age-keygen", "-o", key], check=True)
    public = subprocess.check_output(["age-keygen", "-y", key], text=True).strip()
    site = Site(tmp_path, HARMTRACE_BACKUP_RECIPIENT=f"{KEY.to_public()}, {public}")
    site.run("migrate")
    before = set((tmp_path / "data").rglob("*"))
    backups.mkdir(), new.mkdir()
    site.run("backup", backup := backups / "site.zip.age")
    assert list(backups.iterdir()) == [backup] and set((tmp_path / "data").rglob("*")) <= before

    secret = (tmp_path / "data" / archive.KEY).read_bytes()
    plain = subprocess.check_output(["age", "-d", "-i", key, backup])
    assert zipfile.ZipFile(io.BytesIO(plain)).read(archive.KEY) == secret
    key.write_text(f"{KEY}\n")
    said = Site(new).run("restore", backup, "--identity", key, "--without-erasures")
    assert "verify" in said.stdout and (new / "data" / archive.KEY).read_bytes() == secret


@pytest.mark.parametrize(
    ("recipient", "message"),
    [("", "add --plain"), ("age1no", "key 1"), (str(KEY), "key 1")],
    ids=["none", "mistyped", "private"],
)
def test_without_a_public_key_no_backup_is_written(site, settings, tmp_path, recipient, message):
    settings.BACKUP_RECIPIENT, file = recipient, tmp_path.parent / "backup"
    with pytest.raises(CommandError, match=message) as refusal:
        call_command("backup", str(file))
    assert not file.exists() and "SECRET" not in str(refusal.value)


@pytest.mark.parametrize("room", [100, 1000, 200_100])
def test_a_disk_that_fills_at_any_point_fails_the_backup(room):
    class Disk(io.BytesIO):
        def write(self, data):
            if self.tell() + len(data) > room:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    with (
        pytest.raises(OSError, match="No space"),
        encryption.encrypting(Disk(), [KEY.to_public()]) as stream,
    ):
        stream.write(bytes(200_000))


@pytest.mark.parametrize(
    ("identity", "length", "message"),
    [
        (None, None, "--identity"),
        (pyrage.x25519.Identity.generate(), None, "No key in"),
        (KEY.to_public(), None, "no private key"),
        (KEY, -5, "damaged or cut short"),
    ],
)
def test_restore_says_why_it_cannot_open_a_backup(tmp_path, identity, length, message):
    backup, key = tmp_path / "backup", tmp_path / "key"
    backup.write_bytes(pyrage.encrypt(bytes(100_000), [KEY.to_public()])[:length])
    key.write_text(f"# a comment\n{identity}\n")
    with pytest.raises(Refused, match=message):
        archive.unpack(backup, tmp_path, identity and key)
    assert set(tmp_path.iterdir()) == {backup, key}
