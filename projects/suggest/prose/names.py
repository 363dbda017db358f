"""The names in a sentence: runs of capitalised words, with a legal form if one follows."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from projects.suggest.prose.text import LEGAL_FORM, Prose, Sentence
from schema.normalise.prose_words import listed
from schema.text import fold, letters

_WORD = regex.compile(r"(?<![\w'’.-])(?:\d*\p{Lu}|\p{Ll}\p{Lu})(?:\w|[&.-](?=\w)|['’](?![sS]\b)(?=\w))*")
_LONGER_WORD = regex.compile(r"\w{2,}")
_FORM = regex.compile(LEGAL_FORM)
_ENDS_IN_FORM = regex.compile(rf"\w\W+{LEGAL_FORM}\.?$")
_BETWEEN_WORDS = (" ", ". ", " & ")
_MOST_WORDS = 8

_Stretch = tuple[int, int]


def names_in(prose: Prose, sentence: Sentence) -> Iterator[_Stretch]:
    """Yields each name alone, joined to the next as in "Bank of Ireland", and after a capitalised article."""
    text = prose.text
    runs = list(_runs(text, sentence))
    joined = [(start, end) for (start, gap), (after, end) in pairwise(runs) if _is_listed("joiners", text[gap:after])]
    for start, end in runs + joined:
        if _is_name(prose, text[start:end]):
            stop = end + (text[end : end + 1] == "." and _is_abbreviation(text[start:end].split()[-1]))
            yield start, stop
            article = text[max(0, start - 5) : start].rpartition(" ")[0].rpartition(" ")[2]
            if article[:1].isupper() and _is_listed("articles", article) and has_legal_form(text[start:end]):
                yield start - len(article) - 1, stop


def has_legal_form(name: str) -> bool:
    return bool(_ENDS_IN_FORM.search(name))


def _runs(text: str, sentence: Sentence) -> Iterator[_Stretch]:
    start = end = 0
    for word in _WORD.finditer(text, sentence.start, sentence.end):
        is_initial = len(word[0]) == 1 and text[word.end() : word.end() + 1] == "."
        if _is_listed("small", word[0]) and not is_initial:
            continue
        if not (end and _goes_on(text[start:end], text[end : word.start()], word[0])):
            if end:
                yield start, end
            start = word.start()
        end = word.end()
    if end:
        yield start, end


def _goes_on(name: str, gap: str, word: str) -> bool:
    """Returns whether a word belongs to the name before it. Only another legal form follows a shortened one."""
    if _FORM.fullmatch(word):
        return gap in (*_BETWEEN_WORDS, ", ", "., ")
    return gap in _BETWEEN_WORDS and not (gap == ". " and has_legal_form(name))


def _is_name(prose: Prose, text: str) -> bool:
    """Returns whether capitalised words are more than a heading, a sentence's first word or a term of the document."""
    if text.count(" ") >= _MOST_WORDS or letters(text) in prose.defined_terms or _FORM.fullmatch(text):
        return False
    return has_legal_form(text) or not prose.common_words.issuperset(_LONGER_WORD.findall(fold(text)))


def _is_abbreviation(word: str) -> bool:
    return "." in word or (len(word) <= 4 and word.istitle() and bool(_FORM.fullmatch(word)))


def _is_listed(name: str, word: str) -> bool:
    return fold(word.strip(" ")) in listed(name)
