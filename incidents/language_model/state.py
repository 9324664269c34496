"""The model that is set, its budget, and how it is answering."""

from datetime import timedelta
from functools import lru_cache

from django.conf import settings
from django.db.models import F, QuerySet

from core import clock, keys
from incidents.engine.encoding.models import READER
from incidents.engine.language_model.chat import Chat, Failed, TooSlow, Unavailable, Unusable
from incidents.models import LanguageModel, LanguageModelDay

MAX_PAUSE = 900  # seconds
PAUSE_IF_SLOW = 120


def key() -> str:
    """A trial compares one model with one encoder, so a change of either calls for another."""
    parts = [settings.LLM_URL, settings.LLM_MODEL, settings.ENCODER, READER]
    return keys.fingerprint("language model", repr(parts))[:64]


def current() -> LanguageModel:
    """The model that is set. It is unsaved until it is first asked."""
    return LanguageModel.objects.filter(key=key()).first() or LanguageModel(key=key())


def row(model: LanguageModel) -> QuerySet[LanguageModel]:
    return LanguageModel.objects.filter(key=model.key)


def chat() -> Chat:
    return _chat(settings.LLM_URL, settings.LLM_MODEL, settings.LLM_KEY, settings.LLM_SECONDS)


@lru_cache(1)
def _chat(url: str, name: str, api_key: str, seconds: float) -> Chat:
    """Kept, since it learns what its server accepts."""
    return Chat(url, name, api_key, seconds, lambda tokens: count(requests=1, tokens=tokens))


def count(**amounts: int) -> None:
    day, _ = LanguageModelDay.objects.get_or_create(day=clock.today())
    added = {name: F(name) + amount for name, amount in amounts.items()}
    LanguageModelDay.objects.filter(pk=day.pk).update(**added)


def today() -> LanguageModelDay:
    day = clock.today()
    return LanguageModelDay.objects.filter(day=day).first() or LanguageModelDay(day=day)


def is_spent() -> bool:
    return bool(today().tokens >= settings.LLM_DAILY_TOKENS)


def pause_left(model: LanguageModel) -> float:
    return max((model.paused_until - clock.now()).total_seconds(), 0) if model.paused_until else 0


def note_success(model: LanguageModel) -> None:
    batch = min(model.batch + model.batch // 4 + 1, model.largest_batch)
    row(model).update(failures=0, paused_until=None, batch=batch)


def note_failure(model: LanguageModel, error: Unavailable | Unusable, size: int = 1) -> None:
    """Ask for less where the size of the request may be the cause, and else wait a while."""
    own = row(model)
    own.update(error=str(error), error_at=clock.now())
    if size > 1 and isinstance(error, Unusable | Failed):
        own.update(batch=max(min(model.batch, size) // 2, 1))
        if isinstance(error, Unusable):
            return
    asked = error.retry_after if isinstance(error, Unavailable) else 0
    seconds = max(2 << min(model.failures, 10), asked, PAUSE_IF_SLOW * isinstance(error, TooSlow))
    pause = timedelta(seconds=min(seconds, MAX_PAUSE))
    own.update(failures=model.failures + 1, paused_until=clock.now() + pause)
