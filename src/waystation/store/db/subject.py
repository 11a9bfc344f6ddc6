"""A data subject: the person or peer whose records `waystation erase` looks for."""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from waystation.store.db.contents import Unpacker

# macOS writes an accent in a path as a character of its own.
_FORMS: Final = ("NFC", "NFD")
# Only Latin words have their ends checked: Chinese has no spaces, and other scripts inflect a name.
_LATIN = "[a-z0-9\u00c0-\u024f\u0300-\u036f\u1e00-\u1eff]"
# In JSON, a written-out line break or Chinese character ends a word, and a written-out accent does not.
_WORD_START = rf"(?:(?<!{_LATIN})|(?<=\\[nrt])|(?<=\\u[2-9a-f][0-9a-f]{{3}}))"
_WORD_END = rf"(?!{_LATIN}|\\u0(?:0[c-f]|[1-3]))"
_BETWEEN_WORDS = r"(?:[\s._-]|\\[nrt]){1,40}"
# In any case, the names An, Do and He would match most English text.
_COMMON_WORDS = re.compile("a[mnst]|b[ey]|[dgnst]o|[hw]e|hi|i[dfnst]|m[ey]|o[fhknr]|u[ps]", re.IGNORECASE)
_VAULT_PLACEHOLDER = re.compile(r"\[VAULT:[\w-]{1,64}:([0-9a-f]{16})\]")
# A name with fewer bytes than this turns up by chance in a picture or an archive.
_RARE_NAME_BYTES = 6
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f\ufffd]+")
_TEXT_OR_FILE_NAME = re.compile(r".{24}|.*\.[a-z]{3,4}\Z", re.DOTALL)
_BINARY_PATCH_LINE = re.compile(r"^z[0-9A-Za-z!#$%&()*+;<=>?@^_`{|}~-]{65}$", re.MULTILINE)


class Subject:
    """A name, an address or a node id, as a whole word in any case, in plain text or in JSON."""

    def __init__(self, *names: str, unseal: Callable[[bytes], bytes]) -> None:
        self.unseal = unseal
        # The vault ids in the texts that `is_in` has seen, by whether the text named the subject.
        self.vault_ids: dict[bool, set[str]] = {True: set(), False: set()}
        self.bundles: set[str] = set()  # the ids of the patches and attachments that name the subject
        self.unopened = 0  # records that do not name it, as far as they could be unpacked
        forms = {unicodedata.normalize(form, name) for name in names for form in _FORMS}
        # Looking for one word first is many times quicker than the pattern.
        self._words = {word.lower() for form in forms for word in _spellings(max(form.split(), key=len))}
        patterns = map(_pattern, sorted(forms, key=len, reverse=True))
        self._pattern = re.compile("|".join(patterns), re.IGNORECASE)
        self._is_short = any(len(name.encode()) < _RARE_NAME_BYTES for name in names)
        self._salt = os.urandom(16)

    def is_in(self, text: str) -> bool:
        lowered = text.lower()
        named = any(word in lowered for word in self._words) and bool(self._pattern.search(text))
        self.vault_ids[named].update(_VAULT_PLACEHOLDER.findall(text))
        return named

    def is_in_sealed(self, sealed: bytes, *beside: str) -> bool:
        """In an encrypted column, or in the plain columns `beside` it."""
        from waystation.store.db.contents import Unpacker  # its decompressors are slow to import

        data, unpacker = self.unseal(sealed), Unpacker()
        named = self.is_in("\0".join([*beside, data.decode(errors="replace")]))
        return named or self._is_in_files(unpacker.embedded(data), unpacker)

    def is_in_bundle(self, data: bytes) -> bool:
        """In a task's patch or attachments."""
        from waystation.store.db.contents import Unpacker

        unpacker = Unpacker()
        return self._is_in_files(unpacker.bundle(data), unpacker)

    def _is_in_files(self, texts: Iterable[str], unpacker: "Unpacker") -> bool:
        """Binary data can spell a short name by chance."""
        named = any(self.is_in(_readable(text) if self._is_short else text) for text in texts)
        self.unopened += unpacker.incomplete and not named
        return named

    def hide(self, text: str) -> str:
        """Labels that differed still differ, so sums stay apart. The salt is never kept."""
        return self._pattern.sub(
            lambda match: (
                "erased-" + hashlib.blake2b(match[0].encode(), key=self._salt, digest_size=4).hexdigest()
            ),
            text,
        )


def _readable(text: str) -> str:
    runs = _NOT_TEXT.split(_BINARY_PATCH_LINE.sub("", text))
    # Packing text files leaves a few such breaks. Binary data has one every few bytes.
    is_binary = len(runs) > 100
    return "\0".join(filter(_TEXT_OR_FILE_NAME.match, runs) if is_binary else runs)


def _spellings(word: str) -> set[str]:
    return {word, *(json.dumps(word, ensure_ascii=escaped)[1:-1] for escaped in (False, True))}


def _pattern(name: str) -> str:
    words = (f"(?:{'|'.join(map(re.escape, _spellings(word)))})" for word in name.split())
    body = f"(?-i:{name})" if _COMMON_WORDS.fullmatch(name) else _BETWEEN_WORDS.join(words)
    starts, ends = (re.fullmatch(_LATIN, letter, re.IGNORECASE) for letter in (name[0], name[-1]))
    return (_WORD_START if starts else "") + body + (_WORD_END if ends else "")
