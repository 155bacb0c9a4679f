"""For a user's history: the wins that paid them credit, or whose credit was taken back."""

from windfall.award.domain.wins import Win
from windfall.award.tables import wins
from windfall.runtime import App
from windfall.runtime.sources import Source, SourceDetail, SourceDetails
from windfall.values.win_ids import GRANTED, LOTTERY, REDEEMED, REWARDED

_VARIANTS = {GRANTED: "granted", REDEEMED: "bought", REWARDED: "rewarded", LOTTERY: "lottery"}


async def describe_sources(app: App, user_id: str, sources: list[Source]) -> SourceDetails:
    found = await app.store.get_all(wins, [(user_id, source.id) for source in sources])
    return {
        source: SourceDetail(win.title, _variant_of(win))
        for source, win in zip(sources, found, strict=True)
        if win
    }


def _variant_of(win: Win) -> str:
    if win.kind != "credit":  # only a compensation pays credit for any other
        return "compensation"
    return next((variant for prefix, variant in _VARIANTS.items() if win.draw_id.startswith(prefix)), "")
