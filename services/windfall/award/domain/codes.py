"""What makes two texts the same code."""

import re
import unicodedata

MAX_CODES_PER_CALL = 10_000

# Besides the format characters, these show nothing: separators, fillers, variation selectors and the like.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2028\u2029\u2800\u3164\ufe00-\ufe0f\uffa0"
    r"\U000e0000-\U000e0fff]"
)


def visible_code(text: str) -> str:
    """The code as its winner would read it: without invisible characters, or spaces around it."""
    if not text.isascii():
        text = "".join(each for each in _BLANK.sub("", text) if unicodedata.category(each) != "Cf")
    return text.strip()
