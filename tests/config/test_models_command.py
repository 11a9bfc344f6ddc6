import pytest


@pytest.mark.parametrize("running", [False, True])
def test_models_shows_targets_and_never_a_zero_for_an_unknown_price(new_node, provider, running):
    facts = {"known": {"context_window": 9000, "price": {"input": 1, "output": 2}}}
    mapping = {"big-*": ["scripted/known", "scripted/other"], "default": "scripted/other"}
    node = new_node(provider.config(models=facts) | {"model_mapping": mapping})
    if running:
        node.start()
    listed = {entry["id"]: entry for entry in node.json("models")["models"]}
    assert listed["big-*"]["price"]["output"] == 2 and listed["big-*"]["fallbacks"] == ["scripted/other"]
    assert listed["default"]["price"] is None
    assert node.run("models").stdout.splitlines()[2].split()[:5] == [
        "default",
        "scripted/other",
        *["unknown"] * 3,
    ]
