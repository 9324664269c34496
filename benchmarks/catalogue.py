"""On a site that has imported the catalogues: a sample of matches to read."""

import os
import random

import django


def main() -> None:
    from incidents.catalogue import selectors

    matched = list(selectors.entries().filter(match_basis="meaning").order_by("pk"))
    print(f"{len(matched)} matches by meaning")
    for entry in random.Random(7).sample(matched, min(60, len(matched))):
        print(f"{entry} | {entry.same_as}")


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "harmtrace.settings")
    django.setup()
    main()
