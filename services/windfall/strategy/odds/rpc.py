"""The GetOdds RPC."""

from functools import partial

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.rpc import Call, Fields
from windfall.runtime import App
from windfall.store import View
from windfall.strategy.odds.messages import add_observed_counts, odds_response
from windfall.strategy.rolls.messages import parse_rule_state
from windfall.strategy.tables import StockRow, stock, strategies
from windfall.strategy.versions.load import PublishedVersion, current_version_number, load_version
from windfall.values import MAX_INT64


async def get_odds(app: App, call: Call, request: pb.GetOddsRequest) -> pb.GetOddsResponse:
    fields = Fields(request)
    strategy_id, state = fields.id("strategy_id"), parse_rule_state(fields)
    number = fields.number("version", 0, MAX_INT64) or await current_version_number(app, strategy_id)
    published = await load_version(app, strategy_id, number)
    stored = await strategies.get(app.store, strategy_id)
    stocks = await app.store.catalog.read(partial(_read_stock, published))
    response = odds_response(published, stored.message, stocks, state, app.clock())
    if request.observe:
        counted = await app.peers.activity.count_draws(strategy_id=strategy_id, version=number)
        add_observed_counts(response, list(counted.counts))
    return response


def _read_stock(published: PublishedVersion, view: View) -> dict[str, StockRow]:
    view.load(stock, published.stock_keys)
    return {key[1]: view.one(stock, key) for key in published.stock_keys}
