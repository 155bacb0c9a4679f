"""Reads a behaviour's open rebates, as rules."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from windfall.concurrency import Batcher
from windfall.rebate.domain.rules import OpenRuleIndex, RebateRule
from windfall.rebate.rewards.parsing import parse_stored_rule, with_award
from windfall.rebate.tables import award_copies, open_rule_indexes, rebates
from windfall.runtime import App
from windfall.store import View
from windfall.values.segments import is_in


async def find_open_rules(app: App, behavior: str) -> list[RebateRule]:
    """Reads the database, so closing a rebate stops it on every replica. Concurrent callers share a read."""
    return await app.singleton(_rule_reader).submit(behavior)


def rules_for(segments: frozenset[str], rules: Iterable[RebateRule]) -> list[RebateRule]:
    return [rule for rule in rules if is_in(rule.audience, segments)]


def seed_for(app: App, rules: Iterable[RebateRule]) -> int:
    return app.random.getrandbits(128) if any(rule.is_random for rule in rules) else 0


def open_rule_ids(view: View, behavior: str) -> list[str]:
    return (view.get(open_rule_indexes, (behavior,)) or OpenRuleIndex(behavior)).rule_ids


def read_rules(ids: list[str], view: View) -> list[RebateRule]:
    view.load(rebates.table, zip(ids))
    rules = [parse_stored_rule(view.one(rebates.table, (id,)).body) for id in ids]
    giving = [rule for rule in rules if rule.gives_awards]
    view.load(
        award_copies, ((rule.id, spec.award_id) for rule in giving for spec in rule.rewards if spec.award_id)
    )
    return [_with_awards(view, rule) if rule.gives_awards else rule for rule in rules]


def _with_awards(view: View, rule: RebateRule) -> RebateRule:
    """A rebate that was closed may name an award that it never copied. It then lacks that reward."""
    specs = []
    for spec in rule.rewards:
        if not spec.award_id:
            specs.append(spec)
        elif copy := view.get(award_copies, (rule.id, spec.award_id)):
            specs.append(with_award(spec, copy.body))
    return replace(rule, rewards=tuple(specs))


def _rule_reader(app: App) -> Batcher[str, list[RebateRule]]:
    return Batcher(lambda behaviors: app.store.catalog.read(partial(_read_open_rules, behaviors)))


def _read_open_rules(behaviors: list[str], view: View) -> list[list[RebateRule]]:
    view.load(open_rule_indexes, zip(behaviors))
    listed = {name: open_rule_ids(view, name) for name in set(behaviors)}
    view.load(rebates.table, ((id,) for ids in listed.values() for id in ids))
    rules = {name: read_rules(ids, view) for name, ids in listed.items()}
    return [rules[behavior] for behavior in behaviors]
