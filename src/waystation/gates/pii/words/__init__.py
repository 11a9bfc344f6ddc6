"""Word lists for finding names. A model wrote them from general knowledge."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
