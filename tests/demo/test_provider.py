"""The scripted provider checks the gateway, so the official SDKs check the scripted provider."""

import anthropic
import openai
import pytest
from support.provider import Call, Reply, in_turn

CALLS = [Call("look", {"at": "the 月亮"}, "first"), Call("look", {"at": "the sea"}, "second")]
REPLY = Reply("Let me look.", "I should look twice.", CALLS, input_tokens=100, cached_tokens=60)
USER = {"role": "user", "content": "Look."}


@pytest.fixture
def chat(provider):
    provider.script = in_turn(REPLY)
    with openai.OpenAI(base_url=provider.url, api_key="none") as client:
        yield client


def test_its_chat_stream_adds_up_to_its_whole_reply(chat):
    whole = chat.chat.completions.create(model="any", messages=[USER])
    with chat.chat.completions.stream(model="any", messages=[USER]) as stream:
        streamed = stream.get_final_completion()

    for reply in (whole, streamed):
        message = reply.choices[0].message
        assert (message.content, message.reasoning_content) == (REPLY.text, REPLY.reasoning)
        assert message.tool_calls[1].function.arguments == '{"at": "the sea"}'
        assert reply.usage.prompt_tokens_details.cached_tokens == 60


def test_its_responses_stream_adds_up_to_its_whole_reply(chat):
    whole = chat.responses.create(model="any", input="Look.")
    with chat.responses.stream(model="any", input="Look.") as stream:
        text = "".join(event.delta for event in stream if event.type == "response.output_text.delta")
        streamed = stream.get_final_response()

    assert text == whole.output_text == streamed.output_text == REPLY.text
    assert [item.call_id for item in streamed.output[2:]] == ["first", "second"]


def test_its_messages_stream_adds_up_to_its_whole_reply(provider):
    provider.script = in_turn(REPLY)
    request = {"model": "any", "max_tokens": 100, "messages": [USER]}
    with anthropic.Anthropic(base_url=provider.url.removesuffix("/v1"), api_key="none") as client:
        whole = client.messages.create(**request)
        with client.messages.stream(**request) as stream:
            streamed = stream.get_final_message()

    assert streamed.model_dump(exclude_none=True) == whole.model_dump(exclude_none=True)
    assert (whole.content[2].input, whole.usage.input_tokens) == (CALLS[0].arguments, 40)


CALL = {"id": "a", "type": "function", "function": {"name": "look", "arguments": "{}"}}
UNREASONED = {"role": "assistant", "tool_calls": [CALL]}
CALLING = UNREASONED | {"reasoning_content": "Hm."}
RESULT = {"role": "tool", "tool_call_id": "a", "content": "Seen."}


@pytest.mark.parametrize(
    ("history", "objection"),
    [
        ([{"role": "developer", "content": "Be brief."}, USER], "developer"),
        ([USER, UNREASONED, RESULT], "reasoning_content"),
        ([USER, CALLING, USER, RESULT], "no result"),
        ([USER, RESULT], "no such tool call"),
    ],
)
def test_the_strict_provider_refuses(chat, history, objection):
    chat.chat.completions.create(model="any", messages=[USER, CALLING, RESULT])
    with pytest.raises(openai.BadRequestError, match=objection):
        chat.chat.completions.create(model="any", messages=history)
