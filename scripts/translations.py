"""Brings each language's catalogue up to date with the source, and compiles it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polib

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ("core", "incidents", "templates")


def has_gettext() -> bool:
    return bool(shutil.which("xgettext"))


def extract(scratch: Path) -> str:
    """The path of a catalogue of every message, made from a copy so that it leaves no files."""
    for name in SOURCES:
        shutil.copytree(ROOT / name, scratch / name)
    (scratch / "locale").mkdir()
    command = [sys.executable, "-m", "django", "makemessages", "-l", "es", "--no-location"]
    subprocess.run(command, cwd=scratch, env={"PATH": os.environ["PATH"]}, check=True)
    return str(scratch / "locale/es/LC_MESSAGES/django.po")


def main() -> None:
    with TemporaryDirectory() as scratch:
        messages = polib.pofile(extract(Path(scratch)))
    for path in (ROOT / "harmtrace/locale").glob("*/LC_MESSAGES/django.po"):
        catalogue = polib.pofile(path)
        catalogue.merge(messages)
        for entry in catalogue.obsolete_entries():
            catalogue.remove(entry)
        catalogue.save()
        catalogue.save_as_mofile(str(path.with_suffix(".mo")))
        print(f"{path.parts[-3]}: {len(catalogue.untranslated_entries())} messages to translate")


if __name__ == "__main__":
    main()
