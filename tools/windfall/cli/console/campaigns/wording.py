"""The command line's messages, with the console's controls in place of its commands and flags."""

import re

_IN_CONSOLE = {
    r"run `windfall pause`": "use Pause on the campaign's page",
    r"`windfall close` ends a rain": "a rain can be closed on the campaign's page",
    r"run `windfall codes .* --add FILE`": "upload them on the campaign's page",
    r"run (`windfall fund .*`)": r"have its account funded, which is done on the command line with \1",
    r"`windfall apply` would refuse": "applying it would fail at",
    r"move it with --shift": "change its dates",
}


def for_console(message: str) -> str:
    for pattern, words in _IN_CONSOLE.items():
        message = re.sub(pattern, words, message)
    return message
