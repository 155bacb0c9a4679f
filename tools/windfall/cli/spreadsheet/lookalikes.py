"""Finds the lines that may be a title, a heading or a total, by how they differ from the ids around them.

A doubt never drops a line. It stops the command, and the operator says what the line is.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from itertools import takewhile

TOTAL = re.compile(
    r"(grand |sub)?totals?([\s:：]+(\d+( \w+)?)?)?|([合总共小]计|[合總共小]計|总数|汇总)\W*\d*\s*\w{0,3}"
    r"|共\s*\d+\s*\w{1,3}|\(?\d+ (rows?|users?|records?)( \w+)*\)?",
    re.IGNORECASE,
)
_DIGIT, _LETTER, _LOWER = re.compile(r"\d"), re.compile(r"[^\W\d_]"), re.compile(r"[a-z]")
_SYMBOL, _SPACE, _NUMBER = re.compile(r"[^\w\s]|_"), re.compile(r"\s"), re.compile(r"\d+")
# Roughly pronounceable, and without the letters that words seldom have and random codes often do.
_CONSONANT = "[b-df-hk-npr-tvwy]"
_WORD = re.compile(rf"{_CONSONANT}{{0,2}}([aeiou]{{1,2}}{_CONSONANT}{{1,4}})+[aeiou]{{0,2}}", re.IGNORECASE)
_ROW_NUMBER = re.compile(r"(\d{1,7})[.)]?\s")
_MAX_ODD_LINES = 10  # more than this are a batch of codes
_SAMPLED = 20
_ENOUGH = 3  # lines, to tell a pattern from chance

Trait = Callable[[str], object]

_ANYWHERE: dict[str, Trait] = {
    "is in another script": lambda line: not line.isascii(),
    "has spaces": _SPACE.search,
}
_AT_THE_ENDS: dict[str, Trait] = {
    "has no letters": lambda line: not _LETTER.search(line),
    "has letters": _LETTER.search,
    "has lower-case letters": _LOWER.search,
    "has punctuation": _SYMBOL.search,
    "has no punctuation": lambda line: not _SYMBOL.search(line),
}


class Likeness(IntEnum):
    """What a list's ids are expected to share. Each level includes those before it."""

    SCRIPT = 1
    KIND = 2  # of character: digits, letters, case and punctuation
    LENGTH = 3


def doubtful_lines(
    lines: Sequence[str], noun: str, heading: re.Pattern[str], likeness: Likeness
) -> dict[str, str]:
    """Why each line that may not be an id is in doubt. `lines` are in the file's order, without repeats.

    The words of `heading` catch one where its look can't, as in a file of one line.
    """
    doubts = {}
    for line in lines:
        if heading.fullmatch(line) or TOTAL.fullmatch(line):
            doubts[line] = "looks like a heading or a total"
        elif line.isascii() and not any(map(str.isalnum, line)):
            doubts[line] = "has no letters or digits"
    rest = [line for line in lines if line not in doubts]
    numbers = [match and int(match[1]) for match in map(_ROW_NUMBER.match, rest[:_SAMPLED])]
    if len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1)):
        return doubts | dict.fromkeys(rest, "starts with its line's number")
    if len(rest) > 1 and rest[-1] == str(len(rest) - 1) and rest[-2] != str(len(rest) - 2):
        doubts[rest.pop()] = f"is the number of {noun}s above it"
    finders = [_odd_anywhere]
    if likeness >= Likeness.KIND:
        finders += [_words_at_the_ends, _odd_at_the_ends]
    if likeness >= Likeness.LENGTH:
        finders += [_odd_in_length, _odd_between]
    for find in finders:
        for line, trait in find(rest):
            doubts.setdefault(line, f"{trait}, unlike the other lines")
        rest = [line for line in rest if line not in doubts]
    return doubts


def _odd_anywhere(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Prose is suspect between codes too, as where two files were joined."""
    for name, trait in _ANYWHERE.items():
        odd = list(filter(trait, lines))
        if 0 < len(odd) <= _MAX_ODD_LINES:
            others = [line for line in lines if not trait(line)]
            is_outnumbered = len(others) >= _ENOUGH or (len(others) >= len(odd) and _are_alike(others))
            if is_outnumbered and not (
                len(odd) >= _ENOUGH and _are_alike(odd) and len(set(map(len, odd))) == 1
            ):
                yield from ((line, name) for line in odd)


def _words_at_the_ends(lines: list[str]) -> Iterator[tuple[str, str]]:
    with_digits = list(filter(_DIGIT.search, lines))
    if len(with_digits) * 2 >= len(lines) > 0:
        sample = with_digits[:_SAMPLED] + with_digits[-_SAMPLED:]
        top, _, bottom = _split_ends(
            lines, lambda line: not (_DIGIT.search(line) or _is_chance(line, sample))
        )
        yield from ((line, "has no digits") for line in top + bottom)


def _odd_at_the_ends(lines: list[str]) -> Iterator[tuple[str, str]]:
    for name, trait in _AT_THE_ENDS.items():
        top, middle, bottom = _split_ends(lines, trait)
        if len(middle) > 1 and _are_alike(middle):
            for line in top + bottom:
                if not (_has_a_sibling(line, top + bottom) or _is_chance(line, middle)):
                    yield line, name


def _odd_in_length(lines: list[str]) -> Iterator[tuple[str, str]]:
    usual = {length for length, count in Counter(map(len, lines)).items() if count >= _ENOUGH}
    top, middle, bottom = _split_ends(lines, lambda line: len(line) not in usual)
    if len(usual) > _ENOUGH:
        return
    # A short list of made-up codes often ends with one of another length. A count is much shorter.
    bottom = [line for line in bottom if len(middle) >= _MAX_ODD_LINES or len(line) * 2 <= min(usual)]
    for line in top + bottom:
        if not _has_a_sibling(line, lines[:_SAMPLED] + lines[-_SAMPLED:]):
            yield line, f"has the length {len(line)}"


def _odd_between(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Where two files were joined, a heading or a total differs from the codes in length and in kind."""
    lengths = Counter(map(len, lines))
    usual = [line for line in lines if lengths[len(line)] >= _ENOUGH]
    odd = [line for line in lines if lengths[len(line)] < _ENOUGH]
    if not 0 < len(odd) <= min(len(usual), _MAX_ODD_LINES):
        return
    for name, trait in (_AT_THE_ENDS | {"has no digits": lambda line: not _DIGIT.search(line)}).items():
        if not any(map(trait, usual)):
            yield from ((line, name) for line in odd if trait(line) and not _has_a_sibling(line, odd))


def _split_ends(lines: list[str], trait: Trait) -> tuple[list[str], list[str], list[str]]:
    """The first and last lines that have a trait, and those between. Nothing, unless it sets them apart."""
    top, bottom = list(takewhile(trait, lines)), list(takewhile(trait, reversed(lines)))
    middle = lines[len(top) : len(lines) - len(bottom)]
    is_few = 0 < len(top) + len(bottom) <= min(len(middle), _MAX_ODD_LINES)
    if is_few and sum(1 for line in middle if trait(line)) <= len(middle) // 100:
        return top, middle, bottom
    return [], [], []


def _are_alike(lines: list[str]) -> bool:
    kinds = {(line.isascii(), not _LOWER.search(line), not _SYMBOL.search(line)) for line in lines}
    return len(kinds) == 1 or (len(lines) >= _ENOUGH and len(set(map(len, lines))) == 1)


def _has_a_sibling(line: str, lines: list[str]) -> bool:
    """As TEA-10 has in TEA-9."""
    pattern = _NUMBER.sub("0", line)
    similar = (other for other in lines if other != line and abs(len(other) - len(line)) <= 1)
    return any(_NUMBER.sub("0", other) == pattern for other in similar)


def _is_chance(line: str, codes: list[str]) -> bool:
    """A random code can come out with no digit, or no letter. It still has the others' length and form."""
    lengths = set(map(len, codes))
    slack = 0 if len(lengths) == 1 else min(lengths) // 4
    if not min(lengths) - slack <= len(line) <= max(lengths) + slack:
        return False
    if not _LETTER.search(line):
        return any(_SYMBOL.findall(line) == _SYMBOL.findall(code) for code in codes)
    if not any(map(_LETTER.search, codes)) or (_LOWER.search(line) and not any(map(_LOWER.search, codes))):
        return False
    if _DIGIT.search(line) or all(code[:3] == line[:3] for code in codes):
        return True
    words = _SYMBOL.split(line)
    return not all(
        _WORD.fullmatch(word) and word in (word.upper(), word.lower(), word.title()) for word in words
    )
