"""Whether a text mentions a name, however it is spelt: case, accents, file names, any script."""

import re
import unicodedata
from collections.abc import Iterator

# These put no spaces between words: Thai, Lao, kana, Chinese characters and Hangul.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W\d_{_UNSPACED}]+|\d+")
_FILE_NAME = re.compile(r"[\w-]+(?=\.[A-Za-z]\w{0,5}\b|/)")
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})  # noqa: RUF001
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_SHORTEST_INSIDE = 3  # a shorter name counts only at either end of a file's name
_SHORTEST_NUMBER = 5  # a student's number has that many digits, and a year has not


def words_of(text: str) -> list[str]:
    """In small letters and without accents."""
    apart = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN))
    bare = "".join(each for each in apart if unicodedata.category(each) not in ("Mn", "Mc", "Cf"))
    return _WORD.findall(unicodedata.normalize("NFC", bare))


def is_unspaced(word: str) -> bool:
    return re.match(f"[{_UNSPACED}]", word) is not None


def parts_of_a_name(name: str) -> Iterator[str]:
    """Each word of it, the ways in which people run them together, and any long number."""
    yield from (each for each in words_of(name) if each.isdigit() and len(each) >= _SHORTEST_NUMBER)
    for spelling in (name, _parted(name), _spelt_out(name)):
        words = [word for word in words_of(spelling) if not word.isdigit()]
        yield from (each for each in (*words, "".join(words), "".join(words[::-1])) if each[1:])
        # Two characters are a family or a given name.
        yield from (w[n : n + 2] for w in words if is_unspaced(w) for n in range(len(w) - 1))


class Text:
    def __init__(self, text: str) -> None:
        text = unicodedata.normalize("NFC", text)
        spellings = text, _spelt_out(text), _parted(text)
        self._readings = [f" {' '.join(words_of(each))} " for each in spellings]
        self._file_names = [
            "".join(words_of(name)) for each in spellings[:2] for name in _FILE_NAME.findall(each)
        ]

    def has_phrase(self, phrase: str) -> bool:
        """Its words, in order and whole."""
        wanted = " ".join(words_of(phrase))
        wanted = wanted if is_unspaced(wanted) else f" {wanted} "
        return bool(wanted.strip()) and any(wanted in each for each in self._readings)

    def has_name(self, part: str) -> bool:
        """One of `parts_of_a_name`, also within a file's name."""
        if len(part) >= _SHORTEST_INSIDE:
            is_in_a_file = any(part in each for each in self._file_names)
        else:
            stems = [each.rstrip("0123456789") for each in self._file_names]
            is_in_a_file = any(each.startswith(part) or each.endswith(part) for each in stems)
        wanted = part if is_unspaced(part) else f" {part} "
        return is_in_a_file or any(wanted in each for each in self._readings)


def _spelt_out(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold().translate(_SPELT_OUT)


def _parted(text: str) -> str:
    """With a space before each capital that follows a small letter."""
    return "".join(
        f" {each}" if each.isupper() and before.islower() else each
        for before, each in zip(f" {text}", text, strict=False)
    )
