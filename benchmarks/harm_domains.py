"""Scores the suggested harm domain against the AI Incident Database's MIT classifications."""

import numpy as np
from public_data import rows
from sklearn.model_selection import StratifiedKFold

from incidents.engine.encoding import encoder
from incidents.engine.text import harms

DRAWS = 20


def main() -> None:
    incidents = {row["incident_id"]: row for row in rows("aiid/incidents.csv")}
    known = [
        (incidents[row["Incident ID"]], int(row["Risk Domain"][0]))
        for row in rows("aiid/classifications_MIT.csv")
        if row["Incident ID"] in incidents and row["Risk Domain"]
    ]
    model = encoder.load(encoder.models.READER)
    vectors = model.encode([f"{row['title']}. {row['description']}" for row, _ in known])
    truth = np.array([domain for _, domain in known])

    def suggest(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        classifier = harms.fit(model, vectors[train], truth[train].tolist())
        return np.array(classifier.suggest(vectors[test]))

    every = np.arange(len(truth))
    described = suggest(every[:0], every)
    learnt = np.zeros_like(described)
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(vectors, truth):
        learnt[test] = suggest(train, test)

    print(f"{len(truth)} incidents")
    print(f"Always the commonest: {np.bincount(truth).max() / len(truth):.1%}")
    for name, result in (("Descriptions only", described), ("Cross-validated", learnt)):
        print(f"{name}: {(result[:, 0] == truth).mean():.1%}, confidence {result[:, 1].mean():.0%}")
    for count in (3, 10, 50, 200):
        orders = [np.random.default_rng(seed).permutation(every) for seed in range(DRAWS)]
        scores = [(suggest(o[:count], o[count:])[:, 0] == truth[o[count:]]).mean() for o in orders]
        print(f"{count} labels: {np.mean(scores):.1%}, worst of {DRAWS} draws {min(scores):.1%}")
    print(f"{'Recall':<45} count  descriptions  cross-validated")
    for domain, name in harms.DOMAINS.items():
        before, after = ((r[truth == domain, 0] == domain).mean() for r in (described, learnt))
        print(f"{domain} {name:<43} {(truth == domain).sum():>5} {before:>13.0%} {after:>16.0%}")


if __name__ == "__main__":
    main()
