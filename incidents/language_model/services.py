"""Recording a language model's trial, and having it tried again."""

from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction

from core import clock
from core.actors import SYSTEM, Actor
from core.errors import Conflict, Forbidden
from core.jobs import queue
from core.log import events
from core.models import User
from core.organisations import notices
from incidents.language_model import backlog, selectors, state
from incidents.language_model.events import LANGUAGE_MODEL_RETRIED, LANGUAGE_MODEL_TRIED
from incidents.language_model.extensions import TRIED
from incidents.models import LanguageModel

if TYPE_CHECKING:
    from incidents.engine.language_model.trial import Result


@transaction.atomic
def record_trial(model: LanguageModel, result: "Result") -> None:
    found = result.comparisons
    uses = [name for name, item in found.items() if item.is_used]
    state.row(model).update(
        tried_at=clock.now(),
        scores={name: [item.encoder, item.model] for name, item in found.items()},
        uses=uses,
        largest_batch=result.batch,
        batch=result.batch,
        failures=0,
        paused_until=None,
    )
    if result.fault:
        state.row(model).update(error=result.fault, error_at=clock.now())
    backlog.given_up().update(model_attempts=0)
    events.record(SYSTEM, LANGUAGE_MODEL_TRIED, data={"uses": uses})
    operators = User.objects.filter(is_operator=True, is_active=True)
    notices.send(operators, TRIED.name, {"status": selectors.status(SYSTEM)})


@transaction.atomic
def try_again(*, actor: Actor) -> None:
    """End any pause, and repeat the trial: the model behind a name may have changed."""
    if not actor.is_operator:
        raise Forbidden("Only the operator can have the language model tried.")
    if not settings.LLM_URL:
        raise Conflict("No language model is set.")
    state.row(state.current()).update(tried_at=None, scores={}, uses=[], paused_until=None)
    events.record(actor, LANGUAGE_MODEL_RETRIED)
    queue.enqueue("summarise")
