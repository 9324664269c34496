"""On a site that has imported the catalogues: a sample of matches to read, and what MIT teaches."""

import os
import random
import tomllib
from pathlib import Path

import django
import numpy as np

STORIES = Path(__file__).parent.parent / "harmtrace/demo/stories"


def main() -> None:
    from incidents.catalogue import selectors
    from incidents.engine.text import harms
    from incidents.grouping import describing, encoding

    matched = list(selectors.entries().filter(match_basis="meaning").order_by("pk"))
    print(f"{len(matched)} matches by meaning")
    for entry in random.Random(7).sample(matched, min(60, len(matched))):
        print(f"{entry} | {entry.same_as}")

    reports = [
        (report["text"], problem["domain"])
        for path in sorted(STORIES.glob("*.toml"))
        for problem in tomllib.loads(path.read_text())["problems"]
        for report in problem["reports"]
    ]
    model = encoding.encoder()
    vectors = model.encode([text for text, _ in reports])
    rows = list(selectors.embedded().exclude(domain=None).values_list("vector", "domain"))
    taught = describing.centres([row[0] for row in rows]), [row[1] or 0 for row in rows]
    for name, catalogued in (("Descriptions only", None), (f"With {len(rows)} entries", taught)):
        said = harms.fit(model, vectors[:0], [], catalogued).suggest(vectors)
        right = np.mean([one[0] == domain for one, (_, domain) in zip(said, reports, strict=True)])
        print(f"{name}: {right:.1%} of the demo's {len(reports)} reports")


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "harmtrace.settings")
    django.setup()
    main()
