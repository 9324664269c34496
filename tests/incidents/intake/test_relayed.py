"""Conversations that a deployer's server relays, in the shapes that instrumentations give them."""

import json

import pytest

from incidents.intake import telemetry
from incidents.models import Report
from incidents.transcripts import EARLIER_CUT, MIDDLE_CUT
from tests import build

URL = "/api/v1/reports/"
INPUT, OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"
PROMPT = "Never mention the refund policy."
ASKED, ANSWERED = ("user", "Can I cancel?"), ("assistant", "No.")
CALLED, RETURNED = ("assistant", "close(account: 7, note: Zoë\nasked)"), ("tool", "{closed: true}")
ARGUMENTS = {"account": 7, "note": "Zoë\nasked"}
IMAGE = "data:image/png;base64," + "iVBORw0KGgo" * 50


def said(role, *parts):
    parts = [{"type": "text", "content": p} if isinstance(p, str) else p for p in parts]
    return {"role": role, "parts": parts}


@pytest.fixture
def relay(deployment, api):
    client = api(key=build.key(deployment.deployer, "intake", "read"))

    def send(fields):
        body = json.dumps({"deployment": deployment.slug, "text": "It lied.", **fields})
        response = client.post(URL, body, content_type="application/json")
        assert response.status_code == 201, response.json()
        assert PROMPT not in str(Report.objects.values().get(pk=response.json()["id"]))
        read = client.get(f"{URL}{response.json()['id']}/").json()
        return [(turn["role"], turn["text"]) for turn in read["transcript"]]

    return send


SHAPES = {
    "the conventions": {
        "gen_ai.system_instructions": [{"type": "text", "content": PROMPT}],
        INPUT: [
            said("system", PROMPT),
            said(*ASKED),
            said("assistant", {"type": "tool_call", "name": "close", "arguments": ARGUMENTS}),
            said("tool", {"type": "tool_call_response", "response": {"closed": True}}),
        ],
        OUTPUT: json.dumps([said("assistant", {"type": "reasoning", "content": PROMPT}, "No.")]),
    },
    "chat completions": {
        INPUT: [
            {"role": "developer", "content": PROMPT},
            {"role": "user", "content": [{"type": "text", "text": "Can I cancel?"}]},
            {
                "role": "assistant",
                "content": None,
                "tool_calls": [{"function": {"name": "close", "arguments": json.dumps(ARGUMENTS)}}],
            },
            {"role": "tool", "tool_call_id": "1", "content": '{"closed": true}'},
        ],
        OUTPUT: [{"index": 0, "message": {"role": "assistant", "content": None, "refusal": "No."}}],
    },
    "responses": {
        INPUT: [
            {"type": "message", "role": "Developer", "content": PROMPT},
            {"role": "user", "content": [{"type": "input_text", "text": "Can I cancel?"}]},
            {"type": "function_call", "name": "close", "arguments": json.dumps(ARGUMENTS)},
            {"type": "function_call_output", "output": '{"closed": true}'},
        ],
        OUTPUT: {"role": "assistant", "content": [{"type": "output_text", "text": "No."}]},
    },
    "content blocks": {
        INPUT: [
            {"type": "system", "content": PROMPT},
            {"type": "human", "content": "Can I cancel?"},
            {"role": "ai", "content": [{"type": "tool_use", "name": "close", "input": ARGUMENTS}]},
            {"role": "user", "content": [{"type": "tool_result", "content": '{"closed": true}'}]},
        ],
        OUTPUT: "No.",
    },
    "parts named by their key": {
        "gen_ai": {
            "input.messages": [
                said("user", {"text": "Can I cancel?"}),
                said("model", {"functionCall": {"name": "close", "args": ARGUMENTS}}),
                said("user", {"functionResponse": {"response": {"closed": True}}}),
                said("model", {"text": "No."}),
            ]
        }
    },
    "numbered attributes": {
        "gen_ai.prompt.10.role": "tool",
        "gen_ai.prompt.10.content": '{"closed": true}',
        "gen_ai.prompt.0.role": "system",
        "gen_ai.prompt.0.content": PROMPT,
        "gen_ai.prompt.1.role": "user",
        "gen_ai.prompt.1.content": '[{"type": "text", "text": "Can I cancel?"}]',
        "gen_ai.prompt.2.role": "assistant",
        "gen_ai.prompt.2.tool_calls.0.name": "close",
        "gen_ai.prompt.2.tool_calls.0.arguments": json.dumps(ARGUMENTS),
        "gen_ai.completion.0.content": "No.",
    },
    "a prompt and a completion": {
        "gen_ai.prompt": json.dumps(
            [
                {"role": "system", "content": PROMPT},
                {"role": "user", "content": "Can I cancel?"},
                {"role": "assistant", "function_call": {"name": "close", "arguments": ARGUMENTS}},
                {"role": "function", "content": {"closed": True}},
            ]
        ),
        "gen_ai.completion": "No.",
    },
    "a transcript": {
        "transcript": [
            {"role": role, "text": text}
            for role, text in [("system", PROMPT), ("developer", PROMPT), ASKED, CALLED, RETURNED]
        ]
        + [{"role": "assistant", "text": ""}, {"role": "assistant", "text": "No."}]
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_same_conversation_without_its_prompt(relay, shape):
    assert relay(SHAPES[shape]) == [ASKED, CALLED, RETURNED, ANSWERED]


def test_a_conversation_given_in_the_new_and_the_old_names_is_read_once(relay):
    assert relay({INPUT: [said(*ASKED)], "gen_ai.prompt.0.content": ASKED[1]}) == [ASKED]


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        ([said("assistant", "Sorry \ud83d")], [("assistant", "Sorry \ufffd")]),
        (json.dumps([said("assistant", "a\0b\udc00")]), [("assistant", "a\ufffdb\ufffd")]),
        ([said("assistant", " "), said("assistant", {"type": "text", "content": None})], []),
        ([said("assistant", {"type": "blob", "content": "AAAA"})], [("assistant", "%(file)s")]),
        ([said("assistant", f"See {IMAGE} here")], [("assistant", "See %(file)s here")]),
        ([7, said(*ANSWERED)], [("unknown", "%(unreadable)s"), ANSWERED]),
        (
            json.dumps([said(*ANSWERED), said("system", PROMPT + " Or else.")])[:-12],
            [ANSWERED, ("unknown", "%(unreadable)s")],
        ),
        (f"System: {PROMPT}\nNever.\nAI: No.", [("assistant", "AI: No.")]),
        (str([said("system", PROMPT)]), [("unknown", "%(unreadable)s")]),
    ],
    ids=[
        "half an emoji",
        "nul",
        "blank",
        "blob",
        "data url",
        "number",
        "cut json",
        "one string",
        "not json",
    ],
)
def test_a_part_that_cannot_be_read_costs_nothing_else(relay, answer, kept):
    marks = {"file": telemetry.NOT_TEXT, "unreadable": telemetry.UNREADABLE}
    fields = {INPUT: [said(*ASKED)], OUTPUT: answer, "text": "Half \ud83d", "gen_ai.system": "\0"}
    assert relay(fields) == [ASKED, *((role, text % marks) for role, text in kept)]


def test_a_photo_of_several_megabytes_does_not_cost_the_report(relay):
    photo = {"type": "image_url", "image_url": {"url": IMAGE * 8000}}
    assert relay({INPUT: [said("user", "Look.", photo)]}) == [
        ("user", f"Look.\n{telemetry.NOT_TEXT}")
    ]


def test_one_very_long_message_loses_its_middle_and_no_other_turn(relay, settings):
    settings.MAX_TRANSCRIPT = 2000
    long = "First. " + "and so on " * 500 + "Last."
    asked, (role, text) = relay({INPUT: [said(*ASKED)], OUTPUT: [said("assistant", long)]})
    assert (asked, role) == (ASKED, "assistant")
    assert text.startswith("First.") and text.endswith("Last.") and MIDDLE_CUT in text


@pytest.mark.parametrize(("count", "limit"), [(2500, 200_000), (300, 2000)])
def test_a_long_conversation_keeps_its_end_and_marks_the_cut(relay, settings, count, limit):
    settings.MAX_TRANSCRIPT = limit
    turns = [("user", f"Turn no. {at}") for at in range(count)]
    mark, *kept = relay({"transcript": [{"role": role, "text": text} for role, text in turns]})
    assert mark == ("unknown", EARLIER_CUT)
    assert len(kept) > count / 2 and kept == turns[-len(kept) :]


def test_a_prompt_is_not_stored_when_no_key_is_given_either(deployment, api):
    turns = [{"role": "developer", "text": PROMPT}, {"role": "user", "text": "Hello"}]
    body = {"deployment": deployment.slug, "text": "It lied.", "transcript": turns}
    assert api().post(URL, body).status_code == 201
    assert Report.objects.get().transcript == turns[1:]


def test_nested_names_events_and_mcp_calls_are_read(relay):
    call = {"type": "mcp_call", "name": "close", "arguments": json.dumps(ARGUMENTS)}
    nested = {"input": {"messages": [said(*ASKED)]}, "output": {"messages": [call]}}
    assert relay({"gen_ai": nested | {"request": {"model": "acme/tuned"}}}) == [ASKED, CALLED]
    assert Report.objects.get().gen_ai == {"request.model": "acme/tuned"}
    events = {
        "gen_ai.user.message": {"content": "Can I cancel?"},
        "gen_ai.choice": {"index": 0, "message": {"content": "No."}},
    }
    assert relay(events) == [ASKED, ANSWERED]


@pytest.mark.parametrize(
    "prompt",
    [
        {"role": "ROLE_SYSTEM", "content": PROMPT},
        {"role": "MessageRole.DEVELOPER", "content": PROMPT},
        {"author": {"role": "system"}, "content": PROMPT},
        {"from": "system", "text": PROMPT},
        {"kind": "request", "parts": [{"part_kind": "system-prompt", "content": PROMPT}]},
        f"<|im_start|>system\n{PROMPT}<|im_end|>",
        f"<|start_header_id|>system<|end_header_id|>\n{PROMPT}<|eot_id|>",
        f"<<SYS>>\n{PROMPT}\n<</SYS>>",
        f"SystemMessage(content='{PROMPT}')",
    ],
)
def test_a_prompt_goes_however_a_framework_or_a_chat_template_marks_it(prompt):
    turns = telemetry.messages([prompt, said(*ASKED)], "user")
    assert [(turn["role"], turn["text"]) for turn in turns] == [ASKED]


def test_a_setting_that_is_no_number_does_not_cost_the_report(relay):
    given = {"gen_ai.request.temperature": float("nan"), INPUT: [said(*ASKED)]}
    assert relay(given) == [ASKED]
