import pytest

from core import clock
from incidents.language_model import state
from incidents.models import LanguageModel
from tests.incidents.language_model.stand_in import answer


@pytest.fixture
def untried(site, settings, chat_server):
    settings.LLM_URL, settings.LLM_MODEL = chat_server.url, "stand-in"
    chat_server.answer = answer
    return chat_server


@pytest.fixture
def model(untried):
    """The server of a model that has passed its trial for every use."""
    uses = LanguageModel.Use.values
    LanguageModel.objects.create(
        key=state.key(),
        tried_at=clock.now(),
        scores={name: [0.5, 0.9] for name in uses},
        uses=uses,
        batch=50,
        largest_batch=50,
    )
    return untried
