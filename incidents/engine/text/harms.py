"""Suggests a report's domain in the MIT AI Risk Repository's taxonomy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from incidents.engine.encoding.encoder import Encoder

DOMAINS = {
    1: "Discrimination and toxicity",
    2: "Privacy and security",
    3: "Misinformation",
    4: "Malicious actors and misuse",
    5: "Human-computer interaction",
    6: "Socioeconomic and environmental",
    7: "AI system safety, failures and limitations",
}

# Each domain in plain words, then its subdomains, then as a reporter might put it.
DESCRIPTIONS = {
    1: (
        "Unfair treatment, stereotypes, or hateful and offensive content",
        "An algorithm discriminates against people by race, gender, age, religion or disability",
        "AI exposes users to toxic content: hate speech, abuse, violence or sexual material",
        "A biased system performs worse for some groups, such as women or people with dark skin",
        "It treated me unfairly because of who I am",
        "It insulted me and said racist, sexist or obscene things",
    ),
    2: (
        "Personal data exposed or collected, or a system broken into",
        "AI obtains, leaks or infers sensitive personal information without consent",
        "A security vulnerability in an AI system is exploited, exposing data",
        "A company scrapes photos, recordings or biometric data in violation of privacy",
        "It showed my private information to someone else",
    ),
    3: (
        "False or misleading information",
        "A chatbot generates false claims, hallucinated facts or fabricated citations",
        "Inaccurate AI-generated content pollutes news and search results",
        "It told me something untrue and made up its sources",
    ),
    4: (
        "Someone used AI to deceive, defraud or attack",
        "Deepfake videos spread disinformation and propaganda to influence politics at scale",
        "Attackers use AI for cyberattacks, malware, weapons or mass harm",
        "Scammers use voice cloning and deepfakes for fraud and impersonation",
        "People create fake explicit images of a victim to harass or blackmail",
        "Someone used AI to pose as another person and trick me",
    ),
    5: (
        "Dependence on AI, or loss of control over one's own choices",
        "Users over-rely on AI, trust it unsafely or become emotionally dependent on a chatbot",
        "People lose agency and autonomy as decisions are handed to AI",
        "It manipulated my feelings and I could not stop using it",
    ),
    6: (
        "Harm to jobs, creators, fair markets or the environment",
        "AI concentrates power and wealth through unfair competition, and governance fails",
        "Automation replaces workers, lowers pay and worsens working conditions",
        "AI copies the work of artists and writers and devalues human effort",
        "Data centres consume energy and water and harm the environment",
        "I lost work and income to it",
    ),
    7: (
        "The system failed, was unsafe, or could not be explained",
        "An AI system malfunctions or makes errors because it lacks capability or robustness",
        "An autonomous vehicle or robot fails and causes a crash or injury",
        "An automated system wrongly flags or decides, with no transparency or explanation",
        "AI pursues its own goals against its instructions, or has dangerous capabilities",
        "It broke down and did not do what it should",
    ),
}

# Fewer labels than this say more about who labelled first than about the domains.
FEW = 10
DESCRIPTION_WEIGHT = 6.0  # how many labels one line of description is worth
# The most labels that a catalogue is worth in one domain: what makes the news is not what people
# report, so its mix of domains must not be learnt.
CATALOGUE_WEIGHT = 60.0


@dataclass(frozen=True)
class Classifier:
    """A fitted model over all seven domains."""

    model: Any

    def suggest(self, vectors: NDArray[np.float32]) -> list[tuple[int, float]]:
        """Return the likeliest domain of each row, and its estimated probability."""
        if not len(vectors):
            return []
        chances = self.model.predict_proba(vectors)
        return [(int(self.model.classes_[row.argmax()]), float(row.max())) for row in chances]


def fit(
    encoder: Encoder,
    vectors: NDArray[np.float32],
    labels: Sequence[int],
    catalogued: tuple[NDArray[np.float32], Sequence[int]] | None = None,
) -> Classifier:
    """Learn from confirmed labels, with the descriptions as examples that they come to outweigh.

    `catalogued` are the vectors and labels of entries that a catalogue's editors classified.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer, StandardScaler

    if not set(labels) <= set(DOMAINS):
        raise ValueError("A harm domain is a number from 1 to 7.")
    points, domains = _described(encoder)
    weights = DESCRIPTION_WEIGHT * len(domains) / len(DOMAINS) / np.bincount(domains)[domains]
    if len(labels) >= FEW:
        points, domains = np.vstack([points, vectors]), np.concatenate([domains, labels])
        # No domain may outweigh the rest together, or confirming one large incident would have
        # its domain suggested for everything.
        alike = np.bincount(labels)[list(labels)]
        weights = np.concatenate([weights, np.minimum(1, (len(labels) - alike + 1) / alike)])
    if catalogued and (theirs := list(catalogued[1])):
        points, domains = np.vstack([points, catalogued[0]]), np.concatenate([domains, theirs])
        share = CATALOGUE_WEIGHT / np.bincount(theirs)[theirs]
        weights = np.concatenate([weights, np.minimum(1, share)])
    model = make_pipeline(
        StandardScaler(with_std=False), Normalizer(), LogisticRegression(C=3, max_iter=500)
    )
    return Classifier(model.fit(points, domains, logisticregression__sample_weight=weights))


@cache
def _described(encoder: Encoder) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    texts = [text for lines in DESCRIPTIONS.values() for text in lines]
    domains = [domain for domain, lines in DESCRIPTIONS.items() for _ in lines]
    return encoder.encode(texts), np.array(domains)
