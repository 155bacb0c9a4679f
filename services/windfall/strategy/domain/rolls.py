"""The only randomness in a draw. It is a function of the seed and the draw, so a retry can't roll again.

    message = text(label) + text(activity) + text(user) + uint64(draw number) + uint32(attempt)
    word    = the first 8 bytes of HMAC-SHA256(seed, message)

Integers are big-endian, and text is uint32(its length in bytes) + its UTF-8. Attempts count from 0.
The roll is `word % bound` for the first word below the greatest multiple of `bound` up to 2^64.
"""

import hmac

from windfall.strategy.domain.draws import Draw

SEED_BYTES = 32
_WORDS = 2**64


def roll(seed: bytes, label: str, draw: Draw, bound: int) -> int:
    """An integer from 0 to `bound - 1`, each exactly as likely as the others."""
    if bound == 1:
        return 0
    message = _text(label) + _text(draw.activity_id) + _text(draw.user_id) + draw.number.to_bytes(8)
    unbiased = _WORDS - _WORDS % bound
    attempt = 0
    # A bound is at most 10^18, so an attempt succeeds more than 94 times in 100.
    while (word := _word(seed, message + attempt.to_bytes(4))) >= unbiased:
        attempt += 1
    return word % bound


def _word(seed: bytes, message: bytes) -> int:
    return int.from_bytes(hmac.digest(seed, message, "sha256")[:8])


def _text(text: str) -> bytes:
    encoded = text.encode()
    return len(encoded).to_bytes(4) + encoded
