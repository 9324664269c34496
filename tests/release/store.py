"""Stores a small fictional site of this release in `sites/`: python -m tests.release.store

The zip file is a backup, which is also laid out as a data folder. The JSON file beside it says
what the site holds, and gives its test passwords, receipts and API key.
"""

import os
import secrets
import tempfile
from importlib.metadata import version
from pathlib import Path

import django

SITES = Path(__file__).with_name("sites")


def main():
    from harmtrace.safety import TEST_KEY_MARK

    for name in [name for name in os.environ if name.startswith("HARMTRACE_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        key = Path(folder) / "keys/site.key"
        key.parent.mkdir()
        key.write_text(f"{TEST_KEY_MARK}public-and-for-no-real-site-{secrets.token_hex(16)}")
        os.environ.update(HARMTRACE_DATA=folder, DATABASE_URL="", REDIS_URL="", EMAIL_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "harmtrace.settings"
        django.setup()
        from tests.release import scene

        scene.store(SITES / version("harmtrace"))


if __name__ == "__main__":
    main()
