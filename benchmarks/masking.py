"""Scores masking, by the rules and the reader: recall by kind and language, and false masks.

    python benchmarks/masking.py [development|held-out|names|reviews]...

A detail counts as masked only if none of its words or groups of digits is left. Misses are shown
for the development set alone, so that nothing is tuned on the others. `reviews` counts the Replika
reviews in which a name is masked. Their source removed people's names.
"""

import html
import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from incidents.engine.encoding import reader
from incidents.engine.text.masking import LABEL, mask, mask_names

SETS = Path(__file__).with_name("masking_sets")
CONTACTS_AND_NUMBERS = "contact details and numbers"
_PIECE = re.compile(r"\d+|[一-鿿]|[^\W\d_一-鿿]+")


@dataclass
class Score:
    right: Counter[str] = field(default_factory=Counter)
    total: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)

    def count(self, rows: Sequence[str], is_right: bool, error: str) -> None:
        self.total.update(rows)
        if is_right:
            self.right.update(rows)
        else:
            self.errors.append(error)

    def share(self, row: str) -> float:
        return self.right[row] / self.total[row]


def pieces(text: str) -> Counter[str]:
    return Counter(_PIECE.findall(html.unescape(LABEL.sub(" ", text))))


def mask_fully(text: str, hide: Sequence[str] = (), keep: Sequence[str] = ()) -> str:
    """Mask a text as a site does: by the rules, and then the names that the reader finds."""
    [reading] = reader.load().read([mask(text, hide, keep)])
    return mask_names([reading.text], [reading.names], keep)[0]


def score(name: str, masker: Callable[[str, Sequence[str]], str] = mask) -> Score:
    result = Score()
    for line in (SETS / f"{name}.jsonl").read_text(encoding="utf-8").split("\n"):
        if not line:
            continue
        report = json.loads(line)
        masked = masker(report["text"], report.get("hide", []))
        rest = report["text"]
        for detail in sorted(report["details"], key=lambda detail: -len(detail["text"])):
            rest = rest.replace(detail["text"], " ")
        left = pieces(masked) - pieces(rest)
        for detail in report["details"]:
            rows = [f"kind: {detail['kind']}"]
            if detail["kind"] == "name":
                rows.append(f"names: {report['language']}")
            elif detail["kind"] != "hidden":
                rows += [CONTACTS_AND_NUMBERS, f"{CONTACTS_AND_NUMBERS}: {report['language']}"]
            is_gone = detail["text"] not in masked and not left & pieces(detail["text"])
            result.count(rows, is_gone, f"missed {detail['text']!r}: {masked!r}")
        for kept in report["kept"]:
            result.count(["harmless strings kept"], kept in masked, f"lost {kept!r}: {masked!r}")
        if not report["details"]:
            is_same = masked == report["text"]
            result.count(["reports with no detail unchanged"], is_same, f"changed: {masked!r}")
    return result


def show(result: Score) -> None:
    for row, total in sorted(result.total.items()):
        print(f"{row}: {result.right[row]} of {total}, {result.share(row):.1%}")


def show_reviews() -> None:
    from public_data import rows

    texts = [row["text"] for row in rows("app-reviews/replika.csv")]
    reader.load().read([mask(text, keep=["Replika"]) for text in texts])  # in batches, and kept
    named = sum(
        mask_fully(text, keep=["Replika"]).count("[name]") > text.count("[name]") for text in texts
    )
    print(f"reviews with a name masked: {named} of {len(texts)}, {named / len(texts):.1%}")


if __name__ == "__main__":
    for chosen in sys.argv[1:] or ["held-out", "names", "reviews"]:
        print(f"== {chosen}")
        if chosen == "reviews":
            show_reviews()
            continue
        scored = score(chosen, mask_fully)
        show(scored)
        if chosen == "development":
            print(*scored.errors, sep="\n")
