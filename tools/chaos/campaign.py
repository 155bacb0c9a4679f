"""The campaign that the fault run plays."""

from typing import Any, NamedTuple

from windfall.api.activity.v1.activity_pb2 import Activity
from windfall.api.award.v1.award_pb2 import Award
from windfall.api.strategy.v1.strategy_pb2 import Prize, Strategy
from windfall.client import Client

SKU_DRAWS, SKU_PRICE = 30, 50
EXPIRING_AWARD = "ticket"  # the side campaign defines it
AWARDS: dict[str, Any] = {
    "points": {"credit": {"min": 1, "max": 9}},
    "lamp": {"physical": {}},
    "voucher": {"code": {}},
    "thanks": {"nothing": {}},
}
POINTS, STAMPS, STARS = "points", "stamps", "stars"  # units: the shop also takes stamps, and stars expire


class ItemSpec(NamedTuple):
    terms: dict[str, Any]  # of its award, which has the item's id
    prices: dict[str, int]  # by unit
    stock: int | None = None
    purchase_limit: int | None = None
    credit: int = 0  # the points that its award pays
    is_shared: bool = False  # its stock is a shared one, which has the item's id


CODE_ITEM, CREDIT_ITEM = "coupon", "cashback"
ITEMS = {
    "mug": ItemSpec({"physical": {}}, {POINTS: 40, STAMPS: 3}, stock=6, purchase_limit=2, is_shared=True),
    CODE_ITEM: ItemSpec({"code": {}}, {POINTS: 25}, stock=10_000),
    CREDIT_ITEM: ItemSpec({"credit": {"min": 7, "max": 7}}, {POINTS: 10, STAMPS: 1}, credit=7),
}


def open_campaign(client: Client, operations: int) -> dict[str, Any]:
    """Define the campaign, and return its definitions. Its stock and budget run out early in the run."""
    limits = {"lamp": operations // 100, "bought": operations // 400, "budget": operations, EXPIRING_AWARD: 5}
    prizes = [("lamp", 10), ("voucher", 2), ("thanks", 18), ("points", 70)]
    definitions: dict[str, Any] = {
        "limits": limits,
        "budget": {"campaign": "chaos", "total": limits["budget"]},
        "award": {"id": "points", **AWARDS["points"]},
        "strategy": {
            "id": "wheel",
            "fallback_award_id": "thanks",
            "prizes": [{"award_id": id, "weight": weight, "stock": limits.get(id)} for id, weight in prizes],
            "pity": [{"award_ids": ["lamp", "voucher"], "within": 10}],
        },
        "activity": {
            "id": "wheel",
            "campaign": "chaos",
            "strategy_id": "wheel",
            "skus": [
                {"id": "given", "draws": SKU_DRAWS},
                {"id": "bought", "draws": SKU_DRAWS, "price": SKU_PRICE, "stock": limits["bought"]},
                {"id": "refundable", "draws": SKU_DRAWS, "price": SKU_PRICE},
            ],
        },
        "rebate": {
            "id": "paid",
            "campaign": "chaos",
            "behavior": "paid",
            "rewards": [{"credit": {"amount": 1}, "per_amount": 10}, {"sku": {"sku_id": "given"}}],
        },
    }
    for id, spec in AWARDS.items():
        client.award.put_award(award=Award(id=id, **spec))
    client.credit.put_budget(budget=definitions["budget"])
    client.strategy.put_strategy(strategy=definitions["strategy"])
    client.strategy.put_strategy(strategy=Strategy(id="probe", prizes=[Prize(award_id="thanks", weight=1)]))
    for activity in (definitions["activity"], Activity(id="probe", strategy_id="probe", free_per_day=1)):
        client.activity.put_activity(activity=activity)
    daily = {"id": "daily", "behavior": "check_in", "rewards": [{"credit": {"amount": 5}}]}
    for rebate in (definitions["rebate"], definitions["rebate"] | daily):
        client.rebate.put_rebate(rebate=rebate)
    return definitions
