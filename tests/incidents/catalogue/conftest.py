"""Importing a catalogue through its command. Every file here is invented."""

import pytest
from django.core.management import call_command


@pytest.fixture
def take(site, tmp_path, capsys):
    """Import a path, or content saved to a file. Gives the last line, and what went to stderr."""

    def imported(content, *options, wait=False):
        path = content
        if isinstance(content, str | bytes):
            path = tmp_path / "download"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        call_command("import_catalogue", path, *options, *([] if wait else ["--no-wait"]))
        out, imported.said = capsys.readouterr()
        return out.splitlines()[-1]

    return imported
