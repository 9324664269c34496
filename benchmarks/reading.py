"""Measures masking, the tray and gravity, on held-out examples and on the public data."""

import time
from collections import Counter
from pathlib import Path

from incidents.engine.text.gravity import gravity
from incidents.engine.text.substance import says_nothing
from public_data import rows

from incidents.engine.encoding import encoder
from incidents.engine.text import examples
from incidents.engine.text.masking import mask

FILES = (
    "app-reviews/replika.csv",
    "grouping/aiid-headlines.csv",
    "grouping/banking77.csv",
    "grouping/aiaaic-links.csv",
)
RANT = (
    "I signed up in March and the first bill was already higher than the offer. I wrote to support"
    " and got a form letter. In April they took the money again, and added a fee. {}. I have now"
    " asked for a refund three times. The cancel button leads to an empty page. I want my money."
)


def main() -> None:
    model = encoder.load(encoder.models.READER)
    held_out = examples.read(Path(__file__).with_name("held_out.toml"))
    held_out["4, in a rant"] = [RANT.format(text) for text in held_out["4"]]
    start = time.process_time()
    gravity(["Warm up"], model.encode(["Warm up"]), model)
    print(f"Fitting gravity: {time.process_time() - start:.1f} s of processor time")
    for name, texts in held_out.items():
        vectors = model.encode(texts)
        if name in ("nothing", "something"):
            print(f"{name}: {sum(says_nothing(texts, vectors, model))} of {len(texts)} set aside")
        else:
            print(f"{name}: gravity {tally(gravity(texts, vectors, model))}")

    labels = {row["id"]: row["label"] for row in rows("app-reviews/replika-labels.csv")}
    for name in FILES:
        table = rows(name)
        texts = [row["text"] for row in table]
        start = time.process_time()
        masked = sum(mask(text) != text for text in texts)
        each = (time.process_time() - start) / len(texts) * 1000
        vectors = model.encode(texts)
        aside = says_nothing(texts, vectors, model)
        print(
            f"{name}: {len(texts)} texts, {masked} masked ({each:.2f} ms each), {sum(aside)} aside"
        )
        if name == FILES[0]:
            tray = [labels.get(row["id"]) for row, out in zip(table, aside, strict=True) if out]
            vague = Counter(labels.values())["vague"]
            wrong = sum(label not in (None, "vague") for label in tray)
            print(f"  aside: {tray.count('vague')} of {vague} vague,", end=" ")
            print(f"{wrong} of {len(labels) - vague} with a problem")
        if name in FILES[::2]:
            print(f"  gravity {tally(gravity(texts, vectors, model))}")


def tally(levels: list[int]) -> dict[int, int]:
    return {level: levels.count(level) for level in (1, 2, 3, 4)}


if __name__ == "__main__":
    main()
