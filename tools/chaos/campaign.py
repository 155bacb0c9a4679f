"""The campaign that the fault run plays."""

AWARDS = {
    "points": {"credit": {"min": 1, "max": 9}},
    "lamp": {"physical": {}},
    "voucher": {"code": {}},
    "thanks": {"nothing": {}},
}
DEFINED = {}


def open_campaign(client, operations):
    """Its stock and budget are sized to run out well before the end."""
    limits = {"lamp": operations // 100, "bought": operations // 400, "budget": operations}
    prizes = [("lamp", 10), ("voucher", 2), ("thanks", 18), ("points", 70)]
    DEFINED.update(
        limits=limits,
        budget={"campaign": "chaos", "total": limits["budget"]},
        award={"id": "points", **AWARDS["points"]},
        strategy={
            "id": "wheel",
            "fallback_award_id": "thanks",
            "prizes": [{"award_id": id, "weight": weight, "stock": limits.get(id)} for id, weight in prizes],
            "pity": [{"award_ids": ["lamp", "voucher"], "within": 10}],
        },
        activity={
            "id": "wheel",
            "campaign": "chaos",
            "strategy_id": "wheel",
            "skus": [
                {"id": "given", "draws": 30},
                {"id": "bought", "draws": 30, "price": 50, "stock": limits["bought"]},
            ],
        },
        rebate={
            "id": "paid",
            "campaign": "chaos",
            "behavior": "paid",
            "rewards": [{"credit": {"amount": 1}, "per_amount": 10}, {"sku": {"sku_id": "given"}}],
        },
    )
    for id, terms in AWARDS.items():
        client.award.put_award(award={"id": id, **terms})
    client.credit.put_budget(budget=DEFINED["budget"])
    client.strategy.put_strategy(strategy=DEFINED["strategy"])
    client.strategy.put_strategy(strategy={"id": "probe", "prizes": [{"award_id": "thanks", "weight": 1}]})
    for activity in (DEFINED["activity"], {"id": "probe", "strategy_id": "probe", "free_per_day": 1}):
        client.activity.put_activity(activity=activity)
    for rebate in (
        DEFINED["rebate"],
        DEFINED["rebate"] | {"id": "daily", "behavior": "check_in", "rewards": [{"credit": {"amount": 5}}]},
    ):
        client.rebate.put_rebate(rebate=rebate)
