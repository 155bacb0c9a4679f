"""Reading an award for a definition that keeps a copy of it."""

from windfall.api.award.v1.award_pb2 import Award
from windfall.errors import NotFound
from windfall.runtime.service import App


async def fetch_award(app: App, award_id: str, *, missing_ok: bool) -> Award | None:
    """A dry run passes `missing_ok`, as it has not put the awards that the same file defines."""
    try:
        return (await app.peers.award.get_award(award_id=award_id)).award
    except NotFound:
        if missing_ok:
            return None
        raise
