"""How the language model is doing, for the operator; and its proposals, for trust teams."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import QuerySet

from core.actors import Actor
from core.errors import Forbidden
from incidents.language_model import backlog, state
from incidents.models import LanguageModel, LanguageModelDay, MergeProposal
from incidents.reports import access

DAYS_SHOWN = 14
MAX_COUNTED = 10_000


@dataclass(frozen=True)
class Row:
    """One use, as the trial found it."""

    name: str
    label: str
    encoder: float
    model: float
    is_used: bool


@dataclass(frozen=True)
class Status:
    model: LanguageModel
    name: str
    host: str  # the rest of its address may hold a key
    today: LanguageModelDay
    budget: int

    @property
    def trial(self) -> list[Row]:
        scores, uses = self.model.scores, self.model.uses
        return [
            Row(name, label, scores[name][0], scores[name][1], name in uses)
            for name, label in LanguageModel.Use.choices
            if name in scores
        ]

    @property
    def trouble(self) -> str:
        """Why it is doing nothing, if something is wrong."""
        if self.today.tokens >= self.budget:
            return "The language model has used today's budget. It goes on tomorrow."
        if self.model.failures:
            return f"The language model is failing, and will be asked again. {self.model.error}"
        if self.model.tried_at and not self.model.uses:
            return (
                "The language model is not used: in its trial it did not clearly beat the encoder."
            )
        return ""

    @property
    def sentence(self) -> str:
        if not (self.trouble or self.model.tried_at):
            return "The language model is being tried."
        used = ", ".join(row.label.lower() for row in self.trial if row.is_used)
        return self.trouble or f"The language model is used for: {used}."

    @property
    def waiting(self) -> int:
        owed = backlog.unread(self.model), backlog.unmatched(self.model)
        return min(sum(reports[:MAX_COUNTED].count() for reports in owed), MAX_COUNTED)

    @property
    def given_up(self) -> int:
        return backlog.given_up().count()

    @property
    def days(self) -> QuerySet[LanguageModelDay]:
        return LanguageModelDay.objects.order_by("-day")[:DAYS_SHOWN]


def status(viewer: Actor) -> Status:
    if not viewer.is_operator:
        raise Forbidden("Only the operator sees how the language model is doing.")
    host = urlsplit(settings.LLM_URL).hostname or ""
    return Status(
        state.current(), settings.LLM_MODEL, host, state.today(), settings.LLM_DAILY_TOKENS
    )


def proposals(viewer: Actor) -> QuerySet[MergeProposal]:
    inside = access.inside_incidents(viewer)
    return MergeProposal.objects.filter(target__in=inside).select_related("source", "target")


def open_proposals(viewer: Actor) -> QuerySet[MergeProposal]:
    found = proposals(viewer).filter(answered_at=None, source__merged_into=None)
    return found.filter(source__report_count__gt=0).order_by("-pk")
