"""Scores the suggested harm domain against the AI Incident Database's MIT classifications."""

import numpy as np
from public_data import rows

from incidents.engine.encoding import reader


def main() -> None:
    incidents = {row["incident_id"]: row for row in rows("aiid/incidents.csv")}
    known = [
        (incidents[row["Incident ID"]], int(row["Risk Domain"][0]))
        for row in rows("aiid/classifications_MIT.csv")
        if row["Incident ID"] in incidents and row["Risk Domain"]
    ]
    readings = reader.load().read([f"{row['title']}. {row['description']}" for row, _ in known])
    truth = np.array([domain for _, domain in known])
    is_right = np.array([reading.domain for reading in readings]) == truth

    print(f"{len(truth)} incidents")
    print(f"Always the commonest: {np.bincount(truth).max() / len(truth):.1%}")
    print(f"From themes: {is_right.mean():.1%}")
    print("Domain  count  recall")
    for domain in np.unique(truth):
        print(f"{domain:<6} {(truth == domain).sum():>6} {is_right[truth == domain].mean():>7.0%}")


if __name__ == "__main__":
    main()
