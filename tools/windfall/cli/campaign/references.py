"""Checking that everything a file refers to is defined in the file or in the suite."""

from collections.abc import Callable, Iterator
from functools import cache

from windfall.cli.campaign.model.campaign import Campaign
from windfall.cli.campaign.model.strategies import Strategy
from windfall.cli.campaign.problems import KeyPath, Violation, did_you_mean
from windfall.client import Client
from windfall.errors import NotFound


def check_references(client: Client, campaign: Campaign) -> Iterator[Violation]:
    in_file = {
        "award": {award.id for award in campaign.awards},
        "stock": {stock.id for stock in campaign.stocks},
        "strategy": {strategy.id for strategy in campaign.strategies},
        "SKU": {sku.id for activity in campaign.activities for sku in activity.skus},
    }

    @cache
    def other_skus() -> set[str]:
        # The file replaces its own activities, so a SKU that it drops from one does not count.
        replaced = {activity.id for activity in campaign.activities}
        return {
            sku.id
            for each in client.activity.list_activities()
            if each.id not in replaced
            for sku in each.skus
        }

    in_suite: dict[str, Callable[[str], object]] = {
        "award": lambda id: client.award.get_award(award_id=id),
        "stock": lambda id: client.strategy.get_stock(stock_id=id),
        "strategy": lambda id: client.strategy.get_current_version(strategy_id=id),
        "SKU": lambda id: id in other_skus(),
    }

    @cache
    def exists(kind: str, id: str) -> bool:
        try:
            return id in in_file[kind] or bool(in_suite[kind](id))
        except NotFound:
            return False

    for path, kind, id in references_in(campaign):
        if id and not exists(kind, id):
            yield (
                path,
                f"there is no {kind} {id!r} in this file or outside it{did_you_mean(id, in_file[kind])}",
            )


def award_references(strategy: Strategy) -> Iterator[tuple[KeyPath, str | None]]:
    for index, prize in enumerate(strategy.prizes):
        yield ("prizes", index, "award"), prize.award
    for index, tree in enumerate(strategy.trees):
        for position, node in enumerate(tree.nodes):
            yield ("trees", index, "nodes", position, "award"), node.award
            for place, award in enumerate(node.among):
                yield ("trees", index, "nodes", position, "among", place), award
    yield ("fallback",), strategy.fallback
    yield ("blacklist", "award"), strategy.blacklist.award


def references_in(campaign: Campaign) -> Iterator[tuple[KeyPath, str, str | None]]:
    for index, strategy in enumerate(campaign.strategies):
        for path, award in award_references(strategy):
            yield ("strategies", index, *path), "award", award
        for position, prize in enumerate(strategy.prizes):
            yield ("strategies", index, "prizes", position, "shared_stock"), "stock", prize.shared_stock
    for index, activity in enumerate(campaign.activities):
        yield ("activities", index, "strategy"), "strategy", activity.strategy
        for position, odds in enumerate(activity.segment_odds):
            yield ("activities", index, "segment_odds", position, "strategy"), "strategy", odds.strategy
    for index, item in enumerate(campaign.shop):
        yield ("shop", index, "award"), "award", item.award
        yield ("shop", index, "shared_stock"), "stock", item.shared_stock
    for index, lottery in enumerate(campaign.lotteries):
        for position, tier in enumerate(lottery.tiers):
            yield ("lotteries", index, "tiers", position, "award"), "award", tier.award
    for index, rebate in enumerate(campaign.rebates):
        if rebate.state == "closed":  # it gives nothing, so it may name a SKU that was withdrawn
            continue
        for position, reward in enumerate(rebate.rewards):
            yield ("rebates", index, "rewards", position, "sku"), "SKU", reward.sku
            yield ("rebates", index, "rewards", position, "award"), "award", reward.award
