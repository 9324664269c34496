import time

from incidents.engine.encoding import reader
from incidents.engine.language_model import trial
from incidents.engine.language_model.chat import Chat
from tests.chat_server import from_the_key, matches, reads


def tried(server, know=from_the_key, title_of=str, most=99):
    def answer(data):
        if "incidents" in data:
            return matches(data, title_of)
        return reads(data, know) if len(data["reports"]) <= most else "Too much"

    server.answer = answer
    return trial.run(Chat(server.url, "m"), reader.load())


def uses(result):
    return {name for name, item in result.comparisons.items() if item.is_used}


def test_the_set_is_hard_enough_that_a_good_model_clearly_beats_the_encoder(chat_server):
    result = tried(chat_server)
    assert uses(result) == {"summaries", "themes", "dangers", "matching"}
    assert max(item.encoder for item in result.comparisons.values()) < 0.95
    assert (result.batch, len(chat_server.sent)) == (trial.MAX_BATCH, 5)


def test_a_model_that_lumps_is_not_used_for_matching(chat_server):
    result = tried(chat_server, title_of=lambda line: "Something is wrong")
    assert uses(result) >= {"themes", "dangers"} and "matching" not in uses(result)


def test_a_model_that_sees_danger_everywhere_and_says_nothing_is_used_for_themes(chat_server):
    result = tried(chat_server, lambda text: ("It is bad", from_the_key(text)[1], "threat"))
    assert uses(result) == {"themes"}


def test_a_model_that_manages_only_small_batches_gets_those(chat_server):
    result = tried(chat_server, most=10)
    assert (result.batch, len(uses(result))) == (8, 4)


def test_a_model_too_slow_to_match_still_ends_its_trial(chat_server):
    chat_server.answer = lambda d: (
        time.sleep(4) or "" if "incidents" in d else reads(d, from_the_key)
    )
    result = trial.run(Chat(chat_server.url, "m", seconds=1), reader.load())
    assert "themes" in uses(result) and "matching" not in uses(result)


def test_a_babbling_model_is_soon_given_up_and_used_for_nothing(chat_server):
    result = tried(chat_server, most=0)
    assert uses(result) == set() and "JSON" in result.fault
    assert len(chat_server.sent) <= trial.MAX_FAILURES + 1
