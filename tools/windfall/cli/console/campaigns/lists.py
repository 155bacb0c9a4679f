"""The lists that an operator uploads: codes, and a lottery's entrants."""

from windfall.award.domain.codes import MAX_CODES_PER_CALL
from windfall.cli.codes.file import read_codes
from windfall.cli.codes.pool import add_codes, withdraw_codes
from windfall.cli.console.endpoints import Input, endpoint
from windfall.cli.console.uploads import Upload
from windfall.cli.lottery.file import read_tickets
from windfall.cli.lottery.importing import give_tickets
from windfall.cli.spreadsheet.showing import batches, file_summary
from windfall.cli.spreadsheet.users import read_user_column
from windfall.client import Client
from windfall.errors import InvalidArgument
from windfall.settings import CannotStart
from windfall.values import MAX_BATCH


class ListUpload(Input):
    file: Upload
    remove: bool = False
    dry_run: bool
    reason: str = ""


class Codes(ListUpload):
    award_id: str
    restore: bool = False


class Entrants(ListUpload):
    lottery_id: str
    tickets_column: str = ""


@endpoint("admin")
def upload_codes(client: Client, asked: Codes) -> object:
    file = read_codes(asked.file.file, to_withdraw=asked.remove, **asked.file.choices)
    call = client, asked.award_id, batches(file.values, MAX_CODES_PER_CALL), asked.reason
    if asked.remove:
        return {"file": file_summary(file), "done": withdraw_codes(*call, asked.dry_run)}
    try:
        return {"file": file_summary(file), "done": add_codes(*call, asked.restore, asked.dry_run)}
    except CannotStart:
        raise InvalidArgument(field="the award service", problem="is too old to check codes first") from None


@endpoint("admin")
def upload_entrants(client: Client, asked: Entrants) -> object:
    file, sheet, users = read_user_column(asked.file.file, **asked.file.choices)
    tickets = {}
    if asked.tickets_column and not asked.remove:
        most = client.activity.get_lottery(lottery_id=asked.lottery_id).lottery.max_tickets
        tickets = read_tickets(sheet, users, asked.tickets_column, asked.file.skip_rows, most)
    parts = batches(file.values, MAX_BATCH)
    done = give_tickets(client, asked.lottery_id, parts, tickets, asked.remove, asked.dry_run, asked.reason)
    return {"file": file_summary(file), "done": done}
