"""A definition for each Put, with most of its parts set, so that a change to any of them is judged alone."""

SHOWN = {"title": "Title", "description": "More", "image": "a.png", "metadata": {"key": "value"}}
BEGIN, END = {"seconds": 1_700_000_000}, {"seconds": 4_000_000_000}


def _head(w, kind):
    return {"id": w.new(kind), "campaign": w.new("campaign"), **SHOWN}


def unit(w):
    """It has no rules of expiry, as a PutUnit that changes those takes a second."""
    return _head(w, "unit")


def award(w):
    return _head(w, "award") | {"credit": {"min": 1, "max": 5, "expiry": {"end_of_month": 1}}}


def stock(w):
    names = {"id": w.new("stock"), "campaign": w.new("campaign"), "title": "Title"}
    return names | {"total": 5, "release": {"begin_time": BEGIN, "daily": [1, 2]}}


def strategy(w):
    rare, capped = w.spare_awards
    tree, check, give = w.new("tree"), w.new("node"), w.new("node")
    release = {"begin_time": BEGIN, "daily": [1, 2]}
    return _head(w, "strategy") | {
        "prizes": [
            {"award_id": rare, "rate": "1%", "stock": 5, "unlock_after": 1, "release": release},
            {"award_id": capped, "rate": "9%", "tree_id": tree},
            {"award_id": w.points, "rate": "rest"},
        ],
        "fallback_award_id": w.points,
        "milestones": [{"every": 10, "award_ids": [capped]}],
        "pity": [
            {"award_ids": [rare], "within": 90, "soft_from": 70, "soft_step": "6%"}
            | {"featured_award_ids": [rare], "also_reset_by_award_ids": [capped]}
        ],
        "trees": [
            {
                "id": tree,
                "nodes": [
                    {"name": check, "max_wins": 1, "among_award_ids": [capped], "period": 1, "on_fail": give},
                    {"name": give, "award_id": w.points},
                ],
            }
        ],
    }


def activity(w):
    sku = {"id": w.new("sku"), "draws": 1, "price": 1, "stock": 5, **SHOWN}
    sku["extra_prices"] = [{"unit": "CNY", "amount": 2}]
    window = {"begin_time": BEGIN, "end_time": END}
    segments = {"segment_odds": [{"segment": "vip", "strategy_id": w.odds}]}
    return (
        _head(w, "activity")
        | window
        | segments
        | {"strategy_id": w.odds, "skus": [sku], "channels": [w.new("app")]}
    )


def item(w):
    return _head(w, "item") | {
        "award_id": w.points,
        "prices": [{"amount": 1}, {"unit": "CNY", "amount": 2}],
        "begin_time": BEGIN,
        "end_time": END,
        "stock": 5,
        "release": {"begin_time": BEGIN, "daily": [1, 2]},
        "purchase_limit": 3,
        "daily_limit": 1,
    }


def lottery(w):
    return _head(w, "lottery") | {
        "tiers": [{"id": w.new("tier"), "title": "First", "award_id": w.points, "winners": 2}],
        "prices": [{"amount": 1}, {"unit": "CNY", "amount": 2}],
        "max_tickets": 3,
        "begin_time": BEGIN,
        "end_time": END,
        "draw_time": END,
        "public_value_source": w.new("index"),
    }


def rebate(w):
    return _head(w, "rebate") | {
        "behavior": w.new("payment"),
        "begin_time": BEGIN,
        "end_time": END,
        "rewards": [
            {"credit": {"amount": 2}, "per_amount": 100, "expiry": {"expire_time": END}},
            {"sku": {"sku_id": w.fair.skus[0].id}},
        ],
        "caps": [{"period": "PERIOD_DAY", "credit": {"amount": 50}}],
    }


def rain(w):
    return _head(w, "rain") | {"funder_id": w.rich(), "total": 10, "count": 5}
