"""The calls that applying a file makes. Each can be validated first, and each is safe to repeat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from windfall.api.catalog.v1.catalog_pb2 import CHANGE_UNCHANGED
from windfall.api.credit.v1.credit_pb2 import Budget, GetBudgetResponse
from windfall.cli.campaign.changes import Change, Difference, differences
from windfall.cli.campaign.display import amount_text
from windfall.cli.campaign.model.strategies import Strategy
from windfall.client import Client
from windfall.errors import EtagMismatch, InvalidArgument, NotFound

MAX_USERS_PER_CALL = 10_000
_NO_DEFINITIONS_ETAG = "none"  # with it, a Put succeeds only if it changes nothing

# These kinds hold copies of their awards, so they change with them even if their own text does not.
NEWER_AWARDS = {
    "strategy": (Difference("awards", "as last copied", "as they are now"),),
    "rebate": (Difference("awards", "as last copied", "as they are now"),),
    "lottery": (Difference("awards", "as last copied", "as they are now, unless its terms fix them"),),
    "item": (Difference("award", "as last copied", "as it is now"),),
}
# Any other kind has a service of its own name.
_SERVICES = {
    "unit": "credit",
    "stock": "strategy",
    "item": "activity",
    "lottery": "activity",
    "rain": "redpacket",
}


@dataclass
class PutDefinition:
    """Every kind has a GetFoo(foo_id) and a PutFoo(foo, etag, validate_only) of the same shape."""

    client: Client
    kind: str
    message: Any
    units: Sequence[str] = ()  # those that the file declares, which don't exist yet when it is validated
    before: Any = None
    etag: str = ""

    def read(self) -> None:
        if not (stored := self._get()):
            return
        self.before, self.etag = getattr(stored, self.kind), stored.etag
        if getattr(self.message, "state", None) == 0:  # the file names no state, so keep the stored one
            self.message.state = self.before.state

    def run(self, reason: str, *, validate_only: bool) -> Change | None:
        assumed = {"assumed_units": self.units} if validate_only and self.units else {}
        # No etag can say "there was none", so look again for one that someone has created since.
        etag = _NO_DEFINITIONS_ETAG if not (self.before or validate_only) and self._get() else self.etag
        put = self._rpc("put")(
            **{self.kind: self.message}, **assumed, etag=etag, validate_only=validate_only, reason=reason
        )
        after = getattr(put, self.kind)
        if put.change == CHANGE_UNCHANGED and after == self.before:
            return None
        # A Put that is retried after a lost reply says "unchanged", so compare with what was read before it.
        created = self.before is None
        found = differences(self.before, after) or NEWER_AWARDS.get(self.kind, ())
        return Change(self.kind, after.id, "create" if created else "update", found)

    def _get(self) -> Any:
        try:
            return self._rpc("get")(**{f"{self.kind}_id": self.message.id})
        except NotFound:
            return None

    def _rpc(self, verb: str) -> Callable[..., Any]:
        service = getattr(self.client, _SERVICES.get(self.kind, self.kind))
        rpc: Callable[..., Any] = getattr(service, f"{verb}_{self.kind}")
        return rpc


@dataclass
class AddToBlacklist:
    client: Client
    strategy: Strategy
    put: PutDefinition

    def run(self, reason: str, *, validate_only: bool) -> Change | None:
        users = list(dict.fromkeys(self.strategy.blacklist.users))
        stored = self.put.before
        if validate_only and not (stored and (stored.blacklist_award_id or stored.fallback_award_id)):
            added = len(users)  # until the strategy is put, nobody can be on its blacklist
        else:
            added = sum(
                self.client.strategy.update_blacklist(
                    strategy_id=self.strategy.id,
                    add_user_ids=users[start : start + MAX_USERS_PER_CALL],
                    validate_only=validate_only,
                    reason=reason,
                ).added_count
                for start in range(0, len(users), MAX_USERS_PER_CALL)
            )
        if not added:
            return None
        return Change("blacklist", self.strategy.id, "update", (Difference("users added", None, str(added)),))


@dataclass
class PutBudget:
    client: Client
    budget: Budget
    units: Sequence[str] = ()
    stored: GetBudgetResponse | None = None

    def read(self) -> None:
        self.stored = self._get()

    def run(self, reason: str, *, validate_only: bool) -> Change | None:
        budget, stored = self.budget, self.stored
        # No etag can say "there was none", so look again for one that someone has created since.
        if not (stored or validate_only) and (created := self._get()) and created.budget != budget:
            raise EtagMismatch(kind=f"budget of {budget.unit} for campaign", id=budget.campaign)
        etag = stored.etag if stored else ""
        self.client.credit.put_budget(
            budget=budget,
            etag=etag,
            validate_only=validate_only,
            reason=reason,
            assumed_units=self.units if validate_only else (),
        )
        if stored and stored.budget == budget:
            return None
        before = str(stored.budget.total) if stored else None
        shown = amount_text(stored.budget.total, budget.unit) if stored else None
        total = Difference(
            "total", before, str(budget.total), (shown, amount_text(budget.total, budget.unit))
        )
        return Change("budget", budget.unit, "update" if stored else "create", (total,))

    def _get(self) -> GetBudgetResponse | None:
        try:
            return self.client.credit.get_budget(campaign=self.budget.campaign, unit=self.budget.unit)
        except NotFound:
            return None
        except InvalidArgument as refusal:
            if refusal.metadata["field"] != "unit":
                raise
            return None  # the file is about to declare the unit, or else PutBudget will refuse it
