import pytest

from waystation.catalog.lookup import describe, listed_price, listing, replacement, vendors
from waystation.catalog.model import Model

PROTOCOLS = ("chat", "messages", "responses")


@pytest.mark.parametrize("vendor", vendors())
def test_every_listed_model_has_a_window_on_every_protocol(vendor):
    listed = listing(vendor)
    defaults = [
        vendors()[vendor].default_model,
        *(e.default_model for e in vendors()[vendor].endpoints.values()),
    ]
    for protocol in PROTOCOLS:
        assert describe(vendor, "unlisted", protocol, {}).price is None
        for name in filter(None, (*listed.models, *listed.aliases, *listed.retired.values(), *defaults)):
            model = describe(vendor, name, protocol, {})
            assert model.context_window >= (model.max_output or 0)


def test_an_unknown_model_has_the_safe_defaults_and_no_price():
    assert describe(None, "new", "chat", {}) == Model()
    assert listed_price("new") is None


def test_the_thinking_switch_differs_by_model_and_protocol():
    assert describe("minimax", "MiniMax-M3", "chat", {}).thinking.on == {"thinking": {"type": "adaptive"}}
    assert describe("minimax", "MiniMax-M3.1-Flash", "chat", {}).thinking.off is None
    fields = [describe("deepseek", "deepseek-flash", p, {}).thinking.effort_field for p in PROTOCOLS]
    assert fields == ["reasoning_effort", "output_config.effort", "reasoning.effort"]


def test_open_weights_keep_their_habits_on_any_host():
    model = describe("vllm", "moonshotai/Kimi-K3", "chat", {})
    assert model.numbered_call_ids and model.plain_schemas and model.reasoning_field == "reasoning"


def test_the_user_has_the_last_word():
    model = describe(
        "deepseek", "deepseek-v4-pro", "chat", {"vision": True, "price": {"input": 1, "output": 2}}
    )
    assert model.vision and model.price.off_peak is None and model.context_window == 1_000_000


def test_retired_ids_name_a_successor():
    assert replacement("kimi", "moonshot-v1-8k") == "kimi-k3.2-flash"
    assert replacement("kimi", "kimi-k3") is None
