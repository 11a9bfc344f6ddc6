"""Reads a provider's own list of its models."""

from typing import Any, NamedTuple

# Where servers state a model's window. The one that it was loaded with comes before the one that it allows.
_WINDOW_FIELDS = (
    "n_ctx",  # llama.cpp, under `meta`
    "max_model_len",  # vLLM, SGLang
    "loaded_context_length",  # LM Studio
    "context_length",  # OpenRouter, Together, Kimi, and Ollama for a loaded model
    "context_window",  # Groq
    "max_input_tokens",  # Anthropic, LiteLLM
    "max_context_length",  # Mistral
)
# What llama.cpp, vLLM and Ollama say of weights that they hold, and a gateway does not say of its models.
_LOADED_FIELDS = ("n_ctx", "n_ctx_train", "max_model_len", "size_vram")


class Listed(NamedTuple):
    window: int | None
    is_loaded: bool


def windows_in(page: Any) -> dict[str, int | None]:
    return {name: listed.window for name, listed in models_in(page).items()}


def models_in(page: Any) -> dict[str, Listed]:
    """The chat models on a page of any JSON, each with its window if one is stated."""
    entries = page.get("data") or page.get("models") if isinstance(page, dict) else page
    models = {}
    for entry in entries if isinstance(entries, list) else ():
        name = isinstance(entry, dict) and (entry.get("id") or entry.get("model"))
        # An entry with a `target` is Waystation's own.
        if isinstance(name, str) and "target" not in entry and "embed" not in name:
            facts = entry | entry["meta"] if isinstance(entry.get("meta"), dict) else entry
            stated = (facts.get(field) for field in _WINDOW_FIELDS)
            window = next((window for window in stated if type(window) is int and window > 0), None)
            models[name] = Listed(window, any(field in facts for field in _LOADED_FIELDS))
    return models
