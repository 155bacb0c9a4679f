"""The largest legal requests of each RPC, on the largest things that they can name. `w` is a LargeWorld."""

from functools import cached_property
from itertools import cycle, islice

from google.protobuf.message_factory import GetMessageClass

from driver.descriptors import METHODS
from tests.contract import definitions
from tests.contract.cases import CASES
from tests.contract.deployment import Deployment
from tests.contract.shapes import pages
from tests.contract.world import World
from tests.harness import eventually
from tests.harness.largest import DESCRIPTION, NOTE, SHOWN, padded, webhook
from tests.harness.receiver import Answer
from windfall.api.award.v1.award_pb2 import Address
from windfall.values import MAX_AMOUNT

WAIT_SECONDS = 240


class LargeDeployment(Deployment):
    """Every id that it makes is as long as an id can be."""

    def new(self, name="user"):
        return padded(super().new(name))

    def _options(self):
        return super()._options() | {"timeout": WAIT_SECONDS}


class LargeWorld(World):
    def __init__(self, deployment, receiver):
        super().__init__(deployment)
        self._receiver = receiver

    def short_ids(self, count, length):
        """For lists that 4 MiB can't hold with the longest ids."""
        return [self.new("id")[:length] for _ in range(count)]

    def hook(self):
        terms = webhook(f"http://{self._receiver.host}{self._receiver.new_path()}")
        self._receiver.answers[terms["url"].partition(self._receiver.host)[2]] = [Answer(200, b"ok")]
        return {"id": self.new("award"), "campaign": self.new("campaign"), "webhook": terms, **SHOWN}

    @cached_property
    def hooks(self):
        """As many of the largest award as one strategy may have."""
        return [self.must("award.PutAward", award=self.hook()).award.id for _ in range(54)]

    def large_strategy(self):
        def tree():
            names = [self.new("node") for _ in range(50)]
            checks = [
                {"name": name, "max_wins": 1000, "on_pass": following, "on_fail": names[-1]}
                for name, following in zip(names[:-1], [*names[1:-1], ""], strict=True)
            ]
            last = {"name": names[-1], "award_id": self.hooks[0]}
            return {"id": self.new("tree"), "nodes": [*checks, last]}

        trees = [tree() for _ in range(20)]
        prizes = [
            {"id": self.new("prize"), "award_id": award, "weight": 1, "tree_id": each["id"]}
            for award, each in islice(zip(cycle(self.hooks), cycle(trees)), 1000)
        ]
        prizes[0] |= {name: SHOWN[name] for name in ("description", "image", "metadata")}
        return {"id": self.new("strategy"), "campaign": self.new("campaign"), **SHOWN} | {
            "prizes": prizes,
            "trees": trees,
            "milestones": [{"at": n, "award_ids": self.hooks[n % 50 :][:2]} for n in range(1, 101)],
            "pity": [{"id": self.new("pity"), "award_ids": self.hooks[:20], "within": 90} for _ in range(10)],
            "fallback_award_id": self.hooks[0],
        }

    @cached_property
    def large_odds(self):
        return self.must("strategy.PutStrategy", strategy=self.large_strategy()).strategy.id

    def large_activity(self, campaign="", strategy=None):
        sku = {"draws": 10**6, "price": 1, "title": NOTE, "description": DESCRIPTION, "image": DESCRIPTION}
        skus = [sku | {"id": self.new("sku")} | (SHOWN if n < 7 else {}) for n in range(100)]
        return {"id": self.new("activity"), "campaign": campaign or self.new("campaign"), **SHOWN} | {
            "strategy_id": strategy or self.odds,
            "free_per_day": 10**6,
            "skus": skus,
            "channels": [self.new("channel") for _ in range(20)],
        }

    @cached_property
    def large_fair(self):
        return self.must("activity.PutActivity", activity=self.large_activity("", self.large_odds)).activity

    def large_campaign(self):
        campaign = self.new("campaign")
        for _ in range(3):
            self.must("activity.PutActivity", activity=self.large_activity(campaign))
        return campaign

    def free_fair(self, award):
        fields = {"id": self.new("activity"), "strategy_id": self.strategy(award), "free_per_day": 10**6}
        return self.must("activity.PutActivity", activity=fields | {"campaign": self.new()}).activity

    @cached_property
    def lamps(self):
        """The activity, the award and the user of a full page of wins."""
        award, user = self.award(physical={}, **SHOWN), self.new()
        activity = self.free_fair(award)
        for _ in range(10):
            self.draw(user, activity, 100)
        for rpc, items in (("award.ListWins", "wins"), ("query.SearchRecords", "records")):
            eventually(
                lambda rpc=rpc, items=items: (
                    len(getattr(self.must(rpc, user_id=user, page_size=1000), items)) == 1000
                ),
                WAIT_SECONDS,
            )
        return {"activity_id": activity.id, "award_id": award, "user_id": user}

    def large_unit(self):
        return {"id": self.new("unit"), "campaign": self.new("campaign"), **SHOWN}

    @cached_property
    def large_units(self):
        """As many as one price may have."""
        return [self.must("credit.PutUnit", unit=self.large_unit()).unit.id for _ in range(10)]

    def prices(self):
        return [{"unit": unit, "amount": 10} for unit in self.large_units]

    def large_item(self, campaign=""):
        limits = dict.fromkeys(("purchase_limit", "daily_limit", "weekly_limit", "monthly_limit"), 10**6)
        fields = {"id": self.item_id(), "campaign": campaign or self.new("campaign"), **SHOWN}
        return fields | limits | {"award_id": self.hooks[0], "prices": self.prices(), "stock": MAX_AMOUNT}

    @cached_property
    def large_shop(self):
        """The items of one campaign, which are too large for one page."""
        campaign = self.new("campaign")
        return [self.must("activity.PutItem", item=self.large_item(campaign)).item for _ in range(20)]

    def large_purchase(self):
        fields = {"user_id": self.rich(units=self.large_units), "item_id": self.large_shop[0].id}
        return fields | {"quantity": 100, "expected_prices": self.prices()}

    @cached_property
    def large_order(self):
        return self.redemption(**self.large_purchase())[0]

    def large_lottery(self, campaign=""):
        tiers = [{"id": self.new("tier"), "title": NOTE, "award_id": id, "winners": 500} for id in self.hooks]
        fields = {"id": self.item_id(), "campaign": campaign or self.new("campaign"), **SHOWN}
        return fields | {"tiers": tiers[:20], "prices": self.prices(), "max_tickets": 10_000}

    def put_large_lottery(self, campaign="", **changes):
        return self.must("activity.PutLottery", lottery=self.large_lottery(campaign) | changes).lottery

    def large_import(self, lottery_id):
        entrants = [{"user_id": self.new(), "tickets": 10_000} for _ in range(1000)]
        return {"lottery_id": lottery_id, "entrants": entrants}

    @cached_property
    def large_draw(self):
        """Its awards need no delivery, which would hold up the cases after it."""
        award = self.award(nothing={})
        tiers = [{"id": self.new("tier"), "award_id": award, "winners": 500} for _ in range(20)]
        id = self.put_large_lottery(tiers=tiers, public_value_source=NOTE).id
        for _ in range(10):
            self.must("activity.ImportEntrants", **self.large_import(id))
        self.must("activity.CloseLottery", lottery_id=id)
        return {"lottery_id": id, "tier_ids": [tier["id"] for tier in tiers], "public_value": NOTE}

    def large_result(self):
        return {"lottery_id": self.after("activity.DrawLottery", self.large_draw)["lottery_id"]}

    def millionaire(self):
        user = self.new()
        self.must("credit.Grant", request_id=self.new("id"), user_id=user, amount=MAX_AMOUNT)
        return user

    def send(self, **fields):
        common = {"request_id": self.new("id"), "sender_id": self.millionaire(), "total": MAX_AMOUNT}
        return common | {"campaign": self.new("campaign"), "count": 100_000} | fields

    @cached_property
    def large_packet(self):
        return self.must("redpacket.Send", **self.send(greeting=NOTE)).packet.id

    @cached_property
    def grabs(self):
        return [{"packet_id": self.large_packet, "user_id": self.new()} for _ in range(1000)]

    def grabbed_packet(self):
        self.must("redpacket.BatchGrab", requests=self.grabs)
        return self.large_packet

    @cached_property
    def large_rain(self):
        fields = {"id": self.new("rain"), "funder_id": self.millionaire(), "greeting": NOTE, **SHOWN}
        return fields | {"total": MAX_AMOUNT, "count": 10**7, "split": "SPLIT_SPEED"}

    def funded_rain(self):
        return self.must("redpacket.PutRain", rain=self.large_rain).rain.id

    def large_rebate(self, behavior, campaign=""):
        rewards = [{"credit": {"unit": unit, "amount": 10**9}} for unit in ("points", "CNY")]
        rewards += [{"sku": {"sku_id": self.fair.skus[0].id}}] * 18
        periods = ["PERIOD_DAY", "PERIOD_WEEK", "PERIOD_MONTH", "PERIOD_EVER"]
        limits = [
            {"times": 10},
            *({"credit": {"unit": unit, "amount": MAX_AMOUNT}} for unit in ("points", "CNY")),
        ]
        caps = [{"period": period, **limit} for limit in limits for period in periods][:10]
        fields = {
            "id": self.new("rebate"),
            "campaign": campaign or self.new("campaign"),
            "behavior": behavior,
        }
        return fields | SHOWN | {"rewards": rewards, "caps": caps}

    def rewarding(self, name):
        """A behaviour that earns 1,000 rewards."""
        behavior = self.new(name)
        for _ in range(50):
            self.must("rebate.PutRebate", rebate=self.large_rebate(behavior) | {"make_up": {"limit": 9}})
        return behavior

    @cached_property
    def rebating(self):
        """A campaign that has many of the largest rebate."""
        campaign, behavior = self.new("campaign"), self.new("payment")
        task = {"task": {"period": "PERIOD_EVER", "times": 1}}
        for _ in range(20):
            self.must("rebate.PutRebate", rebate=self.large_rebate(behavior, campaign) | task)
        return campaign

    @cached_property
    def crowd(self):
        """A BatchDraw by as many users as can be ranked."""
        return _batch_draw(self, 1000, 1)

    @cached_property
    def freeze(self):
        return {"request_id": self.new("id"), "user_ids": [self.new() for _ in range(1000)], "reason": NOTE}

    def many_frozen(self):
        return self.after("credit.FreezeUsers", self.freeze)["user_ids"]

    @cached_property
    def check_in(self):
        return {"user_id": self.new(), "behavior": self.rewarding("check_in")}

    @cached_property
    def report(self):
        fields = {"request_id": self.new("id"), "user_id": self.new(), "amount": MAX_AMOUNT}
        return fields | {"behavior": self.rewarding("payment")}

    def after(self, rpc, fields):
        """Makes a request that is harmless to repeat, and gives its fields."""
        self.must(rpc, **fields)
        return fields

    @cached_property
    def codes(self):
        return {"award_id": self.award(code={}), "codes": self.short_ids(10_000, 115)}


def largest_request(rpc, fields):
    """The request, with its page, its notes and its address at their limits."""
    request = GetMessageClass(METHODS[rpc].input_type)(**fields)
    for name in {"reason", "greeting", "tracking"} & set(request.DESCRIPTOR.fields_by_name):
        setattr(request, name, NOTE)
    if hasattr(request, "operator"):
        request.operator.reason = NOTE
    if hasattr(request, "address"):
        request.address.CopyFrom(Address(**dict.fromkeys(Address.DESCRIPTOR.fields_by_name, NOTE)))
    if hasattr(request, "segments"):
        request.segments.extend(padded(f"segment-{n}") for n in range(20))
    if pages(METHODS[rpc]) and "page_size" not in fields:
        request.page_size = 1000
    return request


def gaps(methods, largest):
    """What the table lacks, in words."""
    found = [f"{rpc} is no RPC" for rpc in largest.keys() - methods.keys()]
    for rpc, method in methods.items():
        if rpc not in largest:
            found.append(f"{rpc} has no largest case")
        elif rpc in _USUAL and any(field.is_repeated for field in method.input_type.fields):
            found.append(f"{rpc} takes a list, so its usual case is not its largest")
    return found


def _draw(w, activity, **fields):
    return {"request_id": w.new("id"), "user_id": w.new(), "activity_id": activity.id, **fields}


def _batch_draw(w, requests, count):
    """Of the largest terms that each draw still copies."""
    terms = w.hook()["webhook"] | {"metadata": {"key": "x" * 2000}, "success": None}
    activity = w.free_fair(w.award(webhook=terms, **SHOWN) if count > 1 else w.points)
    return {"requests": [_draw(w, activity, count=count) for _ in range(requests)]}


def _batch_roll(w):
    fields = {"strategy_id": w.strategy(w.hooks[0]), "version": 1, "first_draw_number": 1}
    fields |= {"activity_id": w.new("activity"), "user_id": w.new()}
    return {"requests": [fields | {"draw_ids": w.short_ids(10, 70)} for _ in range(1000)]}


def _blacklist(w):
    users = {name: w.short_ids(10_000, 60) for name in ("add_user_ids", "remove_user_ids")}
    return {"strategy_id": w.strategy(), **users}


def _long_blacklist(w):
    fields = {"strategy_id": w.strategy(), "add_user_ids": [w.new() for _ in range(1000)]}
    return {"strategy_id": w.after("strategy.UpdateBlacklist", fields)["strategy_id"]}


def _ranking(w):
    fields = {
        "activity_id": w.after("activity.BatchDraw", w.crowd)["requests"][0]["activity_id"],
        "limit": 1000,
    }
    eventually(lambda: len(w.must("query.RankUsers", **fields).users) == 1000, WAIT_SECONDS)
    return fields | {"ranking": "RANKING_VALUE"}


def _freeze_states(w):
    return {"service": "redpacket", "states": [{"user_id": user, "changes": 1} for user in w.many_frozen()]}


def _all_of(make, **fields):
    """A list with no filter, once `make` has put the largest things in it."""

    def listing(w):
        make(w)
        return fields

    return listing


def _reversal(w):
    report = w.after("rebate.ReportBehavior", w.report)
    return {
        "request_id": w.new("id"),
        "user_id": report["user_id"],
        "report_request_id": report["request_id"],
    }


def _version(w):
    return {"strategy_id": w.large_odds, "version": 1}


def _wheel(w):
    return {"activity_id": w.large_fair.id, "user_id": w.new()}


def _sku(w):
    return {"sku_id": w.large_fair.skus[0].id, "user_id": w.rich()}


def _exchange_in_every_unit(w):
    first, *others = w.prices()
    sku = {
        "id": w.new("sku"),
        "draws": 10**6,
        "price": first["amount"],
        "unit": first["unit"],
        "extra_prices": others,
    }
    w.must("activity.PutActivity", activity={"id": w.new("activity"), "strategy_id": w.odds, "skus": [sku]})
    buyer = {"request_id": w.new("id"), "user_id": w.rich(units=w.large_units)}
    return buyer | {"sku_id": sku["id"], "expected_prices": w.prices()}


def _purchase_of_codes(w):
    item = w.item(
        w.after("award.AddCodes", {"award_id": w.award(code={}), "codes": w.short_ids(100, 128)})["award_id"]
    )
    return {"request_id": w.new("id"), "user_id": w.rich(), "item_id": item, "quantity": 100}


def _budget_in_an_assumed_unit(w):
    units = w.short_ids(1000, 128)
    budget = {"campaign": w.new("campaign"), "unit": units[-1], "total": MAX_AMOUNT}
    return {"budget": budget, "validate_only": True, "assumed_units": units}


def _winner(w):
    return {"user_id": w.lamps["user_id"]}


# Their requests hold only ids and notes, and their responses have a bounded number of small items. Their
# usual case is therefore their largest, once `LargeDeployment` and `largest_request` lengthen its texts.
_USUAL = [
    *(f"activity.{name}" for name in ("GetDraw", "ListSkuOrders", "RevokeDraws")),
    *(f"activity.{name}" for name in ("PauseActivity", "ResumeActivity", "DrainVersion", "GetDrawnVersions")),
    *(f"activity.{name}" for name in ("RefundExchange", "ReturnItem")),
    *(
        f"activity.{name}"
        for name in ("CloseLottery", "ReplaceWinner", "CancelLottery", "ListLotteryEntries")
    ),
    *(f"admin.{name}" for name in ("FindRequest", "ListToggles", "GetToggle", "SetToggle")),
    *(f"admin.{name}" for name in ("UnsetToggle", "ListDeadLetters", "GetDeadLetter", "ReplayDeadLetter")),
    *(f"admin.{name}" for name in ("DiscardDeadLetter", "GetCaller")),
    *(f"award.{name}" for name in ("GetWin", "ClaimWin", "ShipWin", "RetryDelivery", "CompensateWin")),
    "award.VoidWin",
    *(f"credit.{name}" for name in ("Grant", "Spend", "Refund", "Reclaim", "GetBalance", "ListBalances")),
    *(f"credit.{name}" for name in ("GetBudget", "GetBudgetUpdates", "RefillBudget")),
    *(f"credit.{name}" for name in ("ClawBack", "ListBudgets")),
    "query.ListUserPackets",
    "rebate.AdjustBudget",
    "redpacket.CloseRains",
    *(f"strategy.{name}" for name in ("ListVersions", "RevealSeed", "ReturnStock", "AdjustBudget")),
    *(f"strategy.{name}" for name in ("GetStock", "ListStocks", "ReserveStock")),
]

# Where limits exclude each other, an RPC has a request for each.
LARGEST = {rpc: [CASES[rpc].fields] for rpc in _USUAL} | {
    "award.PutAward": [lambda w: {"award": w.hook()}],
    "award.GetAward": [lambda w: {"award_id": w.hooks[0]}],
    "award.ListAwards": [_all_of(lambda w: w.hooks)],
    "award.GrantAward": [lambda w: {"request_id": w.new("id"), "user_id": w.new(), "award_id": w.hooks[0]}],
    "award.ListWins": [_winner, lambda w: _winner(w) | {"prizes_only": True, "include_display": True}],
    "award.ListDeliveries": [lambda w: {"state": "WIN_STATE_UNCLAIMED", "award_id": w.lamps["award_id"]}],
    "award.AddCodes": [lambda w: w.codes],
    "award.GetCodePool": [lambda w: {"award_id": w.after("award.AddCodes", w.codes)["award_id"]}],
    "award.WithdrawCodes": [lambda w: w.after("award.AddCodes", w.codes)],
    "award.CancelRedemption": [lambda w: w.large_order],
    "award.ReserveCodes": [lambda w: {"award_id": w.award(code={}), "draw_ids": w.short_ids(100, 128)}],
    "award.CountFreeCodes": [
        lambda w: {"award_ids": [w.after("award.AddCodes", w.codes)["award_id"], *w.short_ids(999, 128)]}
    ],
    "strategy.PutStrategy": [lambda w: {"strategy": w.large_strategy()}],
    "strategy.GetStrategy": [lambda w: {"strategy_id": w.large_odds}],
    "strategy.ListStrategies": [_all_of(lambda w: w.large_odds)],
    "strategy.GetCurrentVersion": [
        lambda w: {
            "strategy_id": w.large_odds,
            "campaign": w.budget(),
            "user_ids": _blacklist(w)["add_user_ids"][:1000],
        }
    ],
    "strategy.GetOdds": [lambda w: _version(w) | {"observe": True}],
    "strategy.GetVersion": [_version],
    "strategy.GetVersionAward": [lambda w: _version(w) | {"award_id": w.hooks[0]}],
    "strategy.GetVersionWithSeed": [_version],
    "strategy.UpdateBlacklist": [_blacklist],
    "strategy.ListBlacklistEntries": [CASES["strategy.ListBlacklistEntries"].fields, _long_blacklist],
    "strategy.PutStock": [
        lambda w: {
            "stock": definitions.stock(w)
            | {"title": NOTE, "release": {"begin_time": definitions.BEGIN, "daily": [MAX_AMOUNT] * 1000}}
        }
    ],
    "activity.ListQuotas": [CASES["activity.ListQuotas"].fields],
    "strategy.BatchRoll": [_batch_roll],
    "activity.PutActivity": [lambda w: {"activity": w.large_activity()}],
    "activity.GetActivity": [lambda w: {"activity_id": w.large_fair.id}],
    "activity.ListActivities": [lambda w: {"campaign": w.large_campaign()}],
    "activity.EndCampaign": [lambda w: {"campaign": w.large_campaign(), "refund_draws": True}],
    "activity.GetQuota": [_wheel],
    "activity.ListPrizes": [lambda w: _wheel(w) | {"page_size": 0}],
    "activity.ListSkus": [_wheel],
    "activity.GetSku": [_sku],
    "activity.GrantDraws": [lambda w: _sku(w) | {"request_id": w.new("id")}],
    "activity.Exchange": [lambda w: _sku(w) | {"request_id": w.new("id")}, _exchange_in_every_unit],
    "activity.PutItem": [lambda w: {"item": w.large_item()}],
    "activity.GetItem": [lambda w: {"item_id": w.large_shop[0].id}],
    "activity.ListItems": [
        lambda w: {"campaign": w.large_shop[0].campaign, "user_id": w.rich(units=w.large_units)}
    ],
    "activity.Redeem": [lambda w: w.large_purchase() | {"request_id": w.new("id")}, _purchase_of_codes],
    "activity.ListRedemptions": [lambda w: {"user_id": w.large_order["user_id"]}],
    "activity.PutLottery": [lambda w: {"lottery": w.large_lottery()}],
    "activity.GetLottery": [lambda w: {"lottery_id": w.put_large_lottery().id}],
    "activity.ListLotteries": [_all_of(lambda w: [w.put_large_lottery() for _ in range(12)])],
    "activity.EnterLottery": [
        lambda w: (
            {"request_id": w.new("id"), "user_id": w.rich(units=w.large_units)}
            | {"lottery_id": w.put_large_lottery().id, "tickets": 100, "expected_prices": w.prices()}
        )
    ],
    "activity.ImportEntrants": [lambda w: w.large_import(w.put_large_lottery().id)],
    "activity.DrawLottery": [lambda w: w.large_draw],
    "activity.ListLotteryEntrants": [LargeWorld.large_result],
    "activity.ListLotteryWinners": [LargeWorld.large_result],
    "activity.Draw": [lambda w: _draw(w, w.large_fair, count=100)],
    "activity.BatchDraw": [lambda w: w.crowd, lambda w: _batch_draw(w, 10, 100)],
    "activity.ListDraws": [_winner],
    "activity.CountDraws": [_version],
    "strategy.RetireVersion": [_version],
    "credit.PutBudget": [CASES["credit.PutBudget"].fields, _budget_in_an_assumed_unit],
    "credit.PutUnit": [lambda w: {"unit": w.large_unit() | {"expiry": {"end_of_year": 100}}}],
    "credit.GetUnit": [lambda w: {"unit_id": w.large_units[0]}],
    "credit.ListUnits": [_all_of(lambda w: w.large_units)],
    "credit.ListHistory": [CASES["credit.ListHistory"].fields],
    "credit.ListEntries": [lambda w: {"user_id": w.rich(), "source_ids": w.short_ids(1000, 128)}],
    "query.SearchRecords": [lambda w: w.lamps | {"kinds": [1, 2, 3, 4, 5, 6, 7, 8, 9]}],
    "query.GetTotals": [lambda w: {"activity_id": w.lamps["activity_id"], "interval": "INTERVAL_HOUR"}],
    "query.RankUsers": [_ranking],
    "query.WatchWins": [lambda w: {"activity_id": w.lamps["activity_id"]}],
    "rebate.PutRebate": [lambda w: {"rebate": w.large_rebate(w.new("payment"))}],
    "rebate.GetRebate": [
        lambda w: {"rebate_id": w.must("rebate.PutRebate", rebate=w.large_rebate(w.new("payment"))).rebate.id}
    ],
    "rebate.ListRebates": [lambda w: {"campaign": w.rebating}],
    "rebate.CloseRebates": [lambda w: {"campaign": w.rebating, "operator": {"actor": w.new("operator")}}],
    "rebate.CheckIn": [lambda w: w.check_in],
    "rebate.GetCheckIn": [lambda w: w.after("rebate.CheckIn", w.check_in)],
    "rebate.MakeUpCheckIn": [lambda w: {"request_id": w.new("id"), **w.missed_day(w.check_in["behavior"])}],
    "rebate.GetCheckInCalendar": [lambda w: w.after("rebate.CheckIn", w.check_in) | {"day_count": 42}],
    "rebate.ListTasks": [lambda w: {"user_id": w.new(), "campaign": w.rebating}],
    "rebate.ReportBehavior": [lambda w: w.report],
    "rebate.ReverseBehavior": [_reversal],
    "rebate.ListRebateOrders": [lambda w: {"user_id": w.after("rebate.ReportBehavior", w.report)["user_id"]}],
    "redpacket.Send": [
        lambda w: w.send(),
        lambda w: w.send(count=1000, recipient_ids=w.short_ids(1000, 128), scope_id=w.new("scope")),
    ],
    "redpacket.Grab": [lambda w: {"packet_id": w.large_packet, "user_id": w.new(), "scope_id": w.new()}],
    "redpacket.BatchGrab": [lambda w: {"requests": w.grabs}],
    "redpacket.ListGrabs": [lambda w: {"packet_id": w.grabbed_packet()}],
    "redpacket.PutRain": [lambda w: {"rain": w.large_rain}],
    "redpacket.GetRain": [lambda w: {"rain_id": w.funded_rain()}],
    "redpacket.ListRains": [_all_of(LargeWorld.funded_rain)],
    "redpacket.GetPacket": [lambda w: {"packet_id": w.funded_rain()}],
    "redpacket.BatchGetPackets": [lambda w: {"packet_ids": [w.funded_rain()] * 100, "user_id": w.new()}],
    "redpacket.ClosePacket": [lambda w: {"packet_id": w.funded_rain()}],
    "credit.FreezeUsers": [lambda w: w.freeze],
    "admin.DescribeSources": [
        lambda w: (
            _winner(w)
            | {"service": "award", "sources": [{"kind": "prize", "id": id} for id in w.short_ids(1000, 128)]}
        )
    ],
    "redpacket.FindFundedRains": [lambda w: {"funder_id": w.new(), "limit": 1001}],
    "admin.ApplyFreezes": [_freeze_states],
    "credit.ListFrozenUsers": [_all_of(LargeWorld.many_frozen)],
    "credit.UnfreezeUsers": [lambda w: {"request_id": w.new("id"), "user_ids": w.many_frozen()}],
    "credit.EraseUser": [lambda w: _winner(w) | {"request_id": w.new("id")}],
    "admin.EraseUserData": [lambda w: _winner(w) | {"service": "award", "erase_time": definitions.END}],
    "admin.SumRecords": [
        CASES["admin.SumRecords"].fields,
        lambda w: {"service": "award", "all_campaigns": True},
        lambda w: {"service": "credit", "all_campaigns": True, "expiry_timezone": "UTC"},
    ],
    "admin.ListLogEntries": [
        _all_of(lambda w: w.hooks, service="award"),
        _all_of(lambda w: w.large_odds, service="strategy"),
        _all_of(lambda w: w.large_fair, service="activity"),
    ],
}
