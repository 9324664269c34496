import re
from pathlib import Path

import polib
import pytest

from scripts import translations

SPANISH = Path(__file__).parents[2] / "harmtrace/locale/es/LC_MESSAGES/django.po"


def test_every_message_in_the_source_is_translated_and_compiled(tmp_path):
    if not translations.has_gettext():
        pytest.skip("Install GNU gettext (apt install gettext).")
    wanted = {entry.msgid for entry in polib.pofile(translations.extract(tmp_path))}
    catalogue = polib.pofile(SPANISH)
    assert {entry.msgid for entry in catalogue.translated_entries()} == wanted

    def table(entries):
        return {entry.msgid: (entry.msgstr, entry.msgstr_plural) for entry in entries}

    assert table(polib.mofile(SPANISH.with_suffix(".mo"))) == table(catalogue)


def test_a_translation_keeps_its_placeholders():
    for entry in polib.pofile(SPANISH):
        for text in filter(None, [entry.msgstr, *entry.msgstr_plural.values()]):
            assert set(re.findall(r"%\(\w+\)\w", text)) == set(
                re.findall(r"%\(\w+\)\w", entry.msgid)
            )
