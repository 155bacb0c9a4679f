"""Versions to test the rules with."""

from windfall.strategy.domain.design import Design, Offer, draw_up
from windfall.strategy.domain.draws import Draw
from windfall.strategy.domain.runs import Run, decide_with_stock
from windfall.strategy.domain.versions import Version


def prize(award_id, chance, **conditions):
    return Offer(award_id, award_id, chance, **conditions)


def version(*offers, **rules):
    return Version(draw_up(Design(offers, **{"fallback_award_id": "points"} | rules)), {}, seed=bytes(32))


def play(version, count, stock=None, user="ann", number=1, **facts):
    run = Run(version, Draw("spring", user, number, **facts), [str(n) for n in range(count)])
    return decide_with_stock(run, {}, (stock or {}).get)


def awards(decided):
    return [result.award_id for result in decided.results]
