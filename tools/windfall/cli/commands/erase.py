"""`windfall erase`."""

from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Reason, RequestId, Target, User, Yes
from windfall.cli.output import confirm, moment, out, print_json


def erase(
    user: User,
    reason: Reason,
    target: Target,
    yes: Yes = False,
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    """Remove a user's addresses, phone numbers and free text everywhere, and take them off the live feed.

    Their id, their credit and their wins stay, and so does --reason: put nothing personal in it.
    """
    confirm(f"Erase the personal data of {user}? Their unshipped wins will need a new address.", yes)
    with connect(target) as client:
        erased = client.credit.erase_user(request_id=request_id, user_id=user, reason=reason)
    if as_json:
        print_json(erased)
    else:
        out.print(f"The personal data of {user} is erased, as of {moment(erased.erase_time)}.")
