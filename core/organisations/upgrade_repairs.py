"""Mending the keys under which 0.1.0 stored organisations' names."""

import re

from django.db import transaction

from core.accounts.names import name_key
from core.actors import SYSTEM
from core.log import events
from core.models import Alias, Entry, Organisation
from core.organisations.events import ORGANISATION_ALIASED


def mend_aliases() -> None:
    """Put the signs back: "C++ Labs" was stored under the key of "C Labs" and "C# Labs"."""
    for pk, heir, name in list(Organisation.ever.values_list("pk", "merged_into", "name")):
        old, new = name_key(re.sub("[+#♯*＋＃＊]", " ", name)), name_key(name)
        if old != new:
            _rekey(heir or pk, old, new)


@transaction.atomic
def _rekey(organisation_id: int, old: str, new: str) -> None:
    alias = Alias.objects.select_for_update().filter(organisation=organisation_id, key=old).first()
    if alias is None or Alias.objects.filter(key=new).exists():
        return
    logged = Entry.objects.filter(model="core.alias", record_id=alias.pk).order_by("event").last()
    if logged and alias.agrees_with("identity", (logged.digests or {}).get("identity", "")):
        alias.key = new
        events.save(SYSTEM, ORGANISATION_ALIASED, alias, "identity")
