"""Finds the rains that one account has paid for."""

import sqlalchemy as sa

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.redpacket.domain.rain import Funding
from windfall.redpacket.tables import fundings, rains
from windfall.rpc import Fields, timestamp
from windfall.runtime import App
from windfall.store import View
from windfall.values import Micros, user_and_company

Position = tuple[Micros, str]


async def latest_rains_of(app: App, funder: str, before: Position, limit: int) -> list[pb.FundedRain]:
    candidates = await app.store.catalog.read(lambda view: _fundings_that_mention(view, funder))
    positions = [(each.created_at, each.rain_id) for each in candidates if each.is_funded]
    waiting = sorted((each for each in positions if each < before), reverse=True)
    found: list[pb.FundedRain] = []
    while waiting and (room := limit - len(found)):
        some, waiting = waiting[:room], waiting[room:]
        read = await rains.read_each(app.store, (id for _, id in some), _summary_of)
        found += (
            pb.FundedRain(rain=read[id], create_time=timestamp(moment))
            for moment, id in some
            if Fields(read[id]).account("funder_id", "funder_company_id") == funder
        )
    return found


def _fundings_that_mention(view: View, funder: str) -> list[Funding]:
    """No column holds the funder, and only operators make rains, so SQL looks for the encoded field in each
    definition. Other text may hold the same bytes."""
    user_id, company_id = user_and_company(funder)
    encoded = pb.Rain(funder_id=user_id, funder_company_id=company_id).SerializeToString()
    [definitions] = view.parts(rains.table)
    ids = sa.select(definitions.c.id).where(sa.func.instr(definitions.c.body, encoded) > 0)
    return view.select(fundings, fundings.c.rain_id.in_(ids))


def _summary_of(whole: pb.Rain) -> pb.Rain:
    left_out = "description", "image", "metadata", "segments"
    return pb.Rain(**{field.name: value for field, value in whole.ListFields() if field.name not in left_out})
