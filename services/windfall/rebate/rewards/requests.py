"""What the requests about a check-in have in common."""

from windfall.errors import PermissionDenied
from windfall.rebate.domain.orders import DEFAULT_CHECK_IN
from windfall.rpc import Call, Fields


def read_check_in_behavior(call: Call, fields: Fields) -> str:
    behavior = fields.optional_id("behavior", DEFAULT_CHECK_IN)
    if call.user_id and not behavior.startswith(DEFAULT_CHECK_IN):  # or they could check in as a payment
        raise PermissionDenied(why=f"a user's behavior must start with {DEFAULT_CHECK_IN}")
    return behavior
