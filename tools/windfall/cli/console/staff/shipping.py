"""`windfall wins list claimed` as a download, and `windfall wins ship` for the sheet that comes back."""

from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import Field

from windfall.api.award.v1.award_pb2 import WIN_STATE_CLAIMED
from windfall.cli.console.endpoints import Input, endpoint
from windfall.cli.console.staff.downloads import Format, sheet_download
from windfall.cli.console.uploads import Upload
from windfall.cli.spreadsheet.sheet import file_error
from windfall.cli.spreadsheet.showing import skipped_summary
from windfall.cli.wins.listing import COLUMNS, sheet_row
from windfall.cli.wins.parcels import TO_FILL_IN, read_parcels
from windfall.cli.wins.recording import Recorder
from windfall.cli.wins.requests import ids_of_run
from windfall.client import Client
from windfall.values import MAX_BATCH, MAX_ID_LENGTH

MAX_PARCELS = 5000  # each takes two calls, and the page waits for them all


class ShippingFile(Input):
    campaign: str = ""
    format: Format


class Shipment(Input):
    upload: Upload  # its column is that of the tracking numbers
    request_id: str = Field(min_length=1, max_length=MAX_ID_LENGTH)
    dry_run: bool
    carrier: str = ""
    correct: bool = False
    ignore_address: bool = False
    reason: str = ""


@endpoint("admin", "support", "fulfilment")
def shipping_file(client: Client, query: ShippingFile) -> object:
    zone = ZoneInfo(client.admin.get_caller().timezone)
    wins = client.award.list_deliveries(state=WIN_STATE_CLAIMED, campaign=query.campaign, page_size=MAX_BATCH)
    words, rows = ("to ship", query.campaign, f"{datetime.now(zone):%F}"), (sheet_row(w, zone) for w in wins)
    return sheet_download(words, query.format, [*COLUMNS, *TO_FILL_IN], rows, TO_FILL_IN)


@endpoint("admin", "fulfilment")
def ship(client: Client, asked: Shipment) -> object:
    upload = asked.upload
    sheet = read_parcels(
        upload.file,
        carrier=asked.carrier,
        tracking_column=upload.column,
        sheet_name=upload.sheet,
        encoding=upload.encoding,
        skip_rows=upload.skip_rows,
    )
    if len(sheet.parcels) > MAX_PARCELS:
        raise file_error(upload.name, f"has more than {MAX_PARCELS:,} parcels; split it")
    id_for = ids_of_run(asked.request_id)
    recorder = Recorder(client, id_for, asked.reason, asked.correct, asked.ignore_address, asked.dry_run)
    return {
        "rows": list(map(recorder.record, sheet.parcels)),
        "shared_numbers": list(sheet.shared_numbers().items()),
        **skipped_summary(sheet.skipped_rows, sheet.skipped_sheets),
    }


ENDPOINTS = shipping_file, ship
