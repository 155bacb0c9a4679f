"""Credit awards. A win is delivered at once, since the transaction that records it also pays it."""

from collections.abc import Collection

from windfall.award.delivery.kind import DeliveryKind
from windfall.award.domain.wins import deliver_at_once
from windfall.rpc import Fields
from windfall.rpc.expiry import normalise_expiry
from windfall.settings import Settings
from windfall.values import MAX_AMOUNT


def normalise_award(award: Fields, settings: Settings, units: Collection[str]) -> None:
    if award.message.cost:
        raise award.invalid("cost", "is not for a credit award, which costs what it pays")
    terms = award.nested("credit")
    min_amount = terms.amount("min")
    terms.message.max = terms.number("max", min_amount, MAX_AMOUNT, default=min_amount)
    terms.message.unit = terms.unit(units)
    normalise_expiry(terms, settings.timezone.key)


KIND = DeliveryKind("credit", start=deliver_at_once, normalise_award=normalise_award, pays_credit=True)
