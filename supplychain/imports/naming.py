"""What a file says of models, and how its ways of naming one become `provider/name`."""

import re
from dataclasses import dataclass, field

from core.accounts.names import name_words
from supplychain.model_names import HUB_ID, hub_id
from supplychain.models import AIModel, Lineage

Relation = Lineage.Relation

_HUB_ACCOUNT = re.compile(r"https?://(?:www\.)?(?:huggingface|hf)\.co/(\w[\w.-]*)/?")
# The Hub's first models had no owner in their ids, and many cards still name them so.
_FORMER_IDS = {
    r"bert-(base|large)-.*": "google-bert",
    r"(xlm-)?roberta-(base|large)(-mnli)?": "FacebookAI",
    r"distil(bert-.*|gpt2|roberta-base)": "distilbert",
    r"gpt2(-medium|-large|-xl)?": "openai-community",
    r"t5-(small|base|large|3b|11b)": "google-t5",
    r"albert-\w+-v[12]": "albert",
    r"xlnet-(base|large)-cased": "xlnet",
}
_RELATIONS = {
    **dict.fromkeys(("finetune", "finetuned", "finetuning"), Relation.FINETUNE),
    **dict.fromkeys(("quantized", "quantised", "quantization"), Relation.QUANTISED),
    **dict.fromkeys(("adapter", "lora"), Relation.ADAPTER),
    **dict.fromkeys(("merge", "merged"), Relation.MERGE),
}


@dataclass
class Findings:
    """All that one file says, before any of it is stored."""

    models: list[str] = field(default_factory=list)
    links: dict[tuple[str, str], str] = field(default_factory=dict)  # (child, parent): relation
    providers: dict[str, str] = field(default_factory=dict)  # by model, where spelled in full
    warnings: list[str] = field(default_factory=list)

    def derive(self, child: str, parent: str, relation: str) -> None:
        self.models += [child, parent]
        if self.links.get((child, parent), Relation.UNSTATED) == Relation.UNSTATED:
            self.links[child, parent] = relation

    def identify(self, text: str, *, child: str = "") -> str | None:
        """Resolve a model's name to `provider/name`, or None.

        A bare name counts if it fits one model of this file, or else one of the registry.
        """
        if (found := full_name(text)) or "/" in text:
            return found
        ending = f"/{without_commit(text)[:200].lower()}"
        stored = AIModel.objects.filter(name__iendswith=ending).values_list("name", flat=True)
        for names in (self.models, stored[:3]):
            fitting = {name.lower(): name for name in names if name.lower().endswith(ending)}
            fitting.pop(child.lower(), None)  # a fine-tune may keep its parent's name
            if len(fitting) > 1:
                break
            for name in fitting.values():
                self.warnings.append(f"{text[:100]!r} has no provider, and was read as {name}.")
                return name
        return None

    def leave_out(self, what: str) -> None:
        self.warnings.append(f"{what[:100]!r} was left out, since the file gives it no provider.")


def relation_named(word: object) -> str:
    return _RELATIONS.get(re.sub("[^a-z]", "", str(word).lower()), Relation.UNSTATED)


def hub_account(address: str) -> str | None:
    found = _HUB_ACCOUNT.fullmatch(address.strip())
    return found[1] if found else None


def without_commit(name: str) -> str:
    return re.sub(r"[@:]([0-9a-f]{7,64}|main)$", "", name.strip())


def full_name(text: str) -> str | None:
    """`provider/name`, from an id, an address, or one of the Hub's old ids."""
    text = without_commit(text)
    if found := hub_id(text):
        return found
    if re.fullmatch(HUB_ID, text.rstrip("/")):
        return text.rstrip("/")
    for pattern, provider in _FORMER_IDS.items():
        if re.fullmatch(pattern, text):
            return f"{provider}/{text}"
    return None


def handle(provider: str) -> str:
    """A provider as a model's name begins: "Black Forest Labs, Inc." is "black-forest-labs"."""
    return provider if re.fullmatch(r"\w[\w.-]*", provider) else "-".join(name_words(provider))
