"""The ids of the wins that no draw made. A draw's id is hexadecimal, so it never starts as these do."""

GRANTED, REDEEMED = "grant-", "redeem-"
REWARDED = "rebate-"  # and then the id of the reward
LOTTERY = "lottery-"
MAX_QUANTITY = 100  # the wins of one redemption


def redeemed_win_id(order_id: str, number: int) -> str:
    return f"{REDEEMED}{order_id}-{number}"


def lottery_win_id(run_id: str, place: int) -> str:
    return f"{LOTTERY}{run_id}-{place}"


def has_draw(win_id: str) -> bool:
    return not win_id.startswith((GRANTED, LOTTERY, REDEEMED, REWARDED))
