"""`windfall draw`, `pause` and `resume`."""

from typing import Annotated

import typer

from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Reason, RequestId, Segments, Target
from windfall.cli.output import moment, money, out, print_json, print_table

ActivityId = Annotated[str, typer.Argument(metavar="ACTIVITY", help="The activity's id.")]


def draw(
    activity_id: ActivityId,
    user: Annotated[str, typer.Option(help="Who draws.")],
    target: Target,
    count: Annotated[int, typer.Option(min=1, max=100, help="How many of their draws to use.")] = 1,
    segments: Segments = None,
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    """Make real draws for a user, as their app would."""
    with connect(target) as client:
        reply = client.activity.draw(
            request_id=request_id, user_id=user, activity_id=activity_id, count=count, segments=segments or ()
        )
    if as_json:
        print_json(reply)
    else:
        rows = [
            (
                each.draw_number,
                each.prize_id,
                each.title,
                each.unit and money(each.amount, each.unit),
                each.draw_id,
            )
            for each in reply.results
        ]
        print_table(["draw", "prize", "title", "credit", "id"], rows)


def pause(
    activity_id: ActivityId,
    target: Target,
    reason: Reason = "",
    as_json: AsJson = False,
) -> None:
    """Stop an activity's draws and exchanges. No `apply` undoes it."""
    with connect(target) as client:
        paused = client.activity.pause_activity(activity_id=activity_id, reason=reason)
    if as_json:
        print_json(paused)
    else:
        out.print(f"{activity_id} is paused, since {moment(paused.pause.pause_time)}.")


def resume(activity_id: ActivityId, target: Target, reason: Reason = "", as_json: AsJson = False) -> None:
    """Reopen an activity that was paused."""
    with connect(target) as client:
        resumed = client.activity.resume_activity(activity_id=activity_id, reason=reason)
    if as_json:
        print_json(resumed)
    else:
        out.print(f"{activity_id} is resumed." if resumed.changed else f"{activity_id} was not paused.")
