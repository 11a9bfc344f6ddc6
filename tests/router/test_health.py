"""What the providers operation says of a provider, and what describes an image with no setting."""

import pytest
from support.node import free_port
from support.provider import CUT, MODEL, Raw, Reply, delta
from support.rig import IMAGE, Rig, error, text_in, user
from support.waiting import wait_until

from waystation.config.providers import Source
from waystation.config.settings import ProviderSettings, Retry
from waystation.router.probe.caller import cost_limit
from waystation.router.vision import describers


def view(node, name):
    return next(each for each in node.call("router.providers") if each["name"] == name)


def test_a_provider_is_untried_and_then_failing_until_a_call_succeeds(new_node, provider):
    def config(url, key="none", **more):
        providers = {"lab": {"base_url": url, "api_key": key, "max_retries": 0, **more}}
        return {"providers": providers, "model_mapping": {"default": f"lab/{MODEL}"}}

    def edit(limit, *arguments):
        node.configure(config(*arguments, max_concurrency=limit))
        wait_until(lambda: view(node, "lab")["maxConcurrency"] == limit)
        return view(node, "lab")

    node = new_node(config(f"http://127.0.0.1:{free_port()}/v1")).start()
    rig = Rig(node, provider)
    assert (view(node, "lab")["state"], view(node, "lab")["lastError"]) == ("untried", None)

    rig.post("chat")
    failing = view(node, "lab")
    assert failing["state"] == "failing" and "cannot be reached" in failing["lastError"]["message"]
    assert failing["lastError"]["time"] == failing["lastCallAt"]
    mended = edit(2, provider.url)
    assert (mended["state"], mended["lastError"], mended["resting"]) == ("failing", failing["lastError"], [])

    rig.post("chat")
    rig.answers(error(400, "That is wrong."))
    rig.post("chat")
    assert (view(node, "lab")["state"], view(node, "lab")["lastError"]) == ("working", None)
    assert edit(3, provider.url)["state"] == "working"
    assert edit(4, provider.url, "another")["state"] == "untried"


def test_broken_streams_show_as_failing_and_lead_to_the_fallback(pair):
    rig, second = pair()
    rig.answers(Raw(chunks=[delta(content="Hal"), 0.05, CUT]))
    for _ in range(3):
        assert rig.messages()["error"] and view(rig.node, "first")["state"] == "failing"
    assert text_in(rig.messages()) == "Hello."
    assert (len(rig.provider.requests), len(second.requests)) == (3, 1)
    assert [view(rig.node, name)["state"] for name in ("first", "second")] == ["failing", "working"]


def test_the_same_key_describes_images_with_no_setting(new_node, provider):
    models = {"blind": {"vision": False}, "unknown": {}, "barred": {"vision": True}, "liar": {"vision": True}}
    providers = {"deepseek": provider.settings(), "lab": provider.settings(models=models)}
    rig = Rig(new_node({"providers": providers}).start(), provider)

    def script(request):
        model = request.body["model"]
        if model == "barred":
            return error(404, "model_not_found")
        if model == "liar" and request.turns[0].images:
            return error(400, "This model does not support images.")
        return Reply("One red dot." if model == "deepseek-flash" else "Fine.")

    def asked(model, image):
        provider.requests.clear()
        assert text_in(rig.messages([user([image])], model)) == "Fine."
        return [request.body["model"] for request in provider.requests]

    provider.script = script
    linked = {"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}}
    assert asked("lab/blind", linked) == ["barred", "liar", "blind"]
    assert "cannot read images" in provider.requests[-1].text
    assert asked("lab/blind", linked) == ["blind"] and not view(rig.node, "lab")["resting"]

    assert asked("deepseek/deepseek-v4-pro", IMAGE) == ["deepseek-flash", "deepseek-v4-pro"]
    assert asked("deepseek/deepseek-v4-pro", IMAGE) == ["deepseek-v4-pro"]
    assert "One red dot." in provider.requests[-1].text


@pytest.mark.parametrize(
    ("name", "settings", "blind", "listed", "expected"),
    [
        ("glm", {}, "glm-5.3", [], "glm-5.3-flash"),
        ("glm", {"endpoint": "china-plan"}, "glm-5.3", [], "glm-5.4"),
        ("glm", {"models": {"glm-5.3-flash": {"vision": False}}}, "glm-5.3", [], "glm-5.4"),
        ("minimax", {}, "MiniMax-M2.5", [], "MiniMax-M3.1-Flash"),
        ("qwen", {"endpoint": "china-plan"}, "glm-5.2", [], "qwen3.7-plus"),
        ("work", {"base_url": "https://api.deepseek.com"}, "deepseek-v4-pro", [], "deepseek-flash"),
        ("openrouter", {}, "x/deepseek-v4-pro", ["z/glm-5.3-flash", "x/deepseek-flash"], "x/deepseek-flash"),
        ("ollama", {}, "smol", ["smol", "qwen3-vl:8b"], "qwen3-vl:8b"),
        ("ollama", {}, "smol", ["smol", "other"], None),
    ],
)
def test_which_model_describes(name, settings, blind, listed, expected):
    source = Source(name, ProviderSettings(api_key="none", **settings), Retry(), {}, False)
    route = describers(source, source.target(blind), listed)
    assert (route[0][0].model_id if route else None) == expected


def test_a_plans_model_describes_nothing_for_a_key_that_pays_per_token():
    source = Source("kimi", ProviderSettings(api_key="none", endpoint="china"), Retry(), {}, False)
    target = source.target(source.default_model)
    helpers = [helper for (helper,) in describers(source, target)]
    assert [helper.model_id for helper in helpers] == ["kimi-k2.6"]
    assert cost_limit([target, *helpers], 0)
