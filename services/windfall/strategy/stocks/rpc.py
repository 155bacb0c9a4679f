"""The RPCs that put, get and list shared stocks, and the one by which the shop takes from them."""

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.raffle.domain.reservations import Reservation
from windfall.rpc import Call, Fields
from windfall.rpc.definitions import page_of_definitions, parse_put
from windfall.runtime import App
from windfall.strategy.stocks.put_stock import PutStockCommand, normalise_stock, put_stocks
from windfall.strategy.stocks.reserve import reserve_shared
from windfall.strategy.tables import shared_key, stock, stocks
from windfall.values.win_ids import MAX_QUANTITY


async def put_stock(app: App, call: Call, request: pb.PutStockRequest) -> pb.PutStockResponse:
    fields = Fields(request)
    supply = normalise_stock(fields.nested("stock"), app.settings.timezone.key)
    command = PutStockCommand(parse_put(call, fields, request.stock), supply)
    stored = await app.store.catalog.write(put_stocks, command)
    return pb.PutStockResponse(stock=stored.message, etag=stored.etag, change=stored.change)


async def get_stock(app: App, call: Call, request: pb.GetStockRequest) -> pb.GetStockResponse:
    stored = await stocks.get(app.store, Fields(request).id("stock_id"))
    counted = await app.store.catalog.get(stock, shared_key(request.stock_id))
    assert counted  # it was stored with the definition
    return pb.GetStockResponse(stock=stored.message, etag=stored.etag, taken=counted.taken)


async def list_stocks(app: App, call: Call, request: pb.ListStocksRequest) -> pb.ListStocksResponse:
    listed, token = await page_of_definitions(app.store, stocks, request)
    return pb.ListStocksResponse(stocks=listed, next_page_token=token)


async def reserve_stock(app: App, call: Call, request: pb.ReserveStockRequest) -> pb.ReserveStockResponse:
    fields = Fields(request)
    ids = fields.id("reservation_id"), fields.id("stock_id")
    units = fields.number("units", -1, MAX_QUANTITY)
    wanted = Reservation(*ids, "released" if request.release else "held", units=units)
    held, row = await app.store.catalog.write(reserve_shared, wanted, critical=True)
    return pb.ReserveStockResponse(held=held, left=row.left or 0, available=row.available(app.clock()) or 0)
