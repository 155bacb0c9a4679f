"""What the public may see of a winner."""

from hashlib import sha256


def mask_user_id(user_id: str) -> str:
    """Shows at most half of the id, and at most four characters."""
    shown = min(len(user_id) // 2, 4)
    return f"{user_id[: shown - shown // 2]}***{user_id[len(user_id) - shown // 2 :]}"


def public_draw_id(draw_id: str) -> str:
    """A draw's own id starts with its user's slot, which would help to guess the user."""
    return sha256(draw_id.encode()).hexdigest()[:24]
