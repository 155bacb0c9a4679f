"""The keys that each command prints with `--json`, and its columns with `--csv`.

VERSION.json has what that release's own commands printed. It must stay, and so must each line that it
names, which stands for somebody's script. Add new commands after those.
"""

import json
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

from driver.command import dev
from driver.concurrency import eventually
from tests.harness.forking import windfall
from windfall.client import Client

FOLDER = Path(__file__).parent
KINDS = {dict: "object", list: "list", str: "text", int: "number", float: "number", bool: "boolean"}


def read_keys(folder):
    """Runs the commands on an empty suite, and gives each one's keys."""
    script = Script(folder)
    with dev(script.data) as suite, Client(suite.address, timeout=30) as client:
        script.target = suite.address
        _run_commands(script, client)
    _run_on_the_stopped_suite(script)
    return script.keys


def keys_of(value, path=""):
    """Such as ".money[].paid is number". A null promises only its key."""
    keys = {path} if value is None else {path, f"{path} is {KINDS[type(value)]}"}
    if isinstance(value, dict):
        return keys.union(*(keys_of(each, f"{path}.{key}") for key, each in value.items()))
    if isinstance(value, list):
        return keys.union(*(keys_of(each, f"{path}[]") for each in value))
    return keys


def flatten(keys):
    """Leaves out the keys that another implies."""
    return sorted(key for key in keys if not any(each.startswith(f"{key} is ") for each in keys))


class Script:
    def __init__(self, folder):
        self.folder, self.data, self.target, self.keys = folder, folder / "suite", "", {}

    def run(self, line, exits=0, **values):
        values |= {"files": FOLDER, "folder": self.folder, "data": self.data}
        words = [word.format(**values) for word in shlex.split(line)]
        printed = windfall(*words, env={"WINDFALL_TARGET": self.target}, exits=exits)
        assert line not in self.keys
        if "--csv" in words:
            columns = printed.splitlines()[0].split(",")
            self.keys[line] = {f"column {place} is {name}" for place, name in enumerate(columns, 1)}
            return None
        result, _ = json.JSONDecoder().raw_decode(printed)  # after a failure, stderr follows
        self.keys[line] = keys_of(result)
        return result

    def wait_for_events(self):
        """Two looks, because an event can cause another in a database that was read before."""
        for _ in range(2):
            eventually(lambda: not any(self.execute("*", "SELECT id FROM outbox")))

    def execute(self, name, statement):
        for file in self.data.glob(f"{name}.sqlite"):
            with closing(sqlite3.connect(file)) as database, database:
                yield database.execute(statement).fetchall()


def _run_commands(script, client):
    _run_a_raffle(script, client)
    _run_a_shop_and_lotteries(script, client)
    _run_remedies(script, client)


def _run_a_raffle(script, client):
    run, ann = script.run, {"user_id": "ann"}
    (script.folder / "codes.txt").write_text("TEA-1\nTEA-2\nTEA-3\n")
    run("simulate {files}/wheel.yaml --users 5 --draws 3 --json")
    run("fund acme --amount 100 --json")
    run("apply {files}/wheel.yaml --dry-run --json")
    run("apply {files}/wheel.yaml --json")
    run("codes voucher --add {folder}/codes.txt --json")
    lamps = {}
    for user in ("ann", "bob", "cat"):
        client.rebate.check_in(user_id=user)
        lamps[user] = client.activity.draw(user_id=user, activity_id="wheel", count=2).results[0].draw_id
    run("draw wheel --user ann --request-id third --json")
    client.activity.exchange(**ann, sku_id="spins")
    client.redpacket.grab(**ann, packet_id="midnight")
    client.rebate.report_behavior(**ann, request_id="order", behavior="payment")
    client.rebate.reverse_behavior(**ann, report_request_id="order")
    script.wait_for_events()
    for user in ("ann", "bob"):
        client.award.claim_win(user_id=user, draw_id=lamps[user], address={"recipient": user, "street": "1"})
    run("wins ship bob {lamp} --tracking SF-1 --json", lamp=lamps["bob"])
    run("wins compensate cat {lamp} --amount 9 --json", lamp=lamps["cat"])
    run("close midnight --json")
    run("pause wheel --reason checking --json")
    run("resume wheel --json")
    run("reveal wheel --json")
    client.admin.set_toggle(key="gate.grab", value="off", reason="checking")
    script.wait_for_events()
    for line in (
        "wins list claimed --json",
        "odds wheel --json",
        "verify --user ann --json",
        "user ann --json",
        "user ann --request-id order --json",
        "search --user ann --json",
        "search --user ann --csv",
        "totals wheel --by day --json",
        "statement --campaign wheel --from 2020-01-01 --to 2099-12-31 --json",
        "statement --campaign wheel --csv",
        "dcc list --json",
        "dcc get gate.grab --json",
        "dead-letters list --json",
        "audit --data {data} --json",
        "reindex --data {data} --json",
    ):
        run(line)


def _run_a_shop_and_lotteries(script, client):
    run = script.run
    (script.folder / "guests.csv").write_text("user\nguest-1\nguest-2\n")
    run("apply {files}/club.yaml --json")
    run("shop --user bob --json")
    order = run("redeem mug --user bob --json")["order_id"]
    run("lottery enter tombola --user bob --json")
    run("lottery import tombola {folder}/guests.csv --json")
    run("lottery close tombola --json")
    run("lottery draw tombola --json")
    script.wait_for_events()
    [winner] = client.activity.list_lottery_winners(lottery_id="tombola")
    run("lottery replace tombola {user} --reason absent --json", user=winner.user_id)
    run("lottery cancel rained-off --reason rain --json")
    run("cancel bob {order} --reason asked --json", order=order)
    for line in ("lottery list --json", "lottery show tombola --json", "verify --lottery tombola --json"):
        run(line)


def _run_remedies(script, client):
    run = script.run
    [order] = (each.id for each in client.activity.list_sku_orders(user_id="ann") if each.price)
    run("award ann mug --reason sorry --json")
    run("refund ann {order} --reason asked --json", order=order)
    run("codes voucher --withdraw {folder}/codes.txt --json")
    run("freeze cat --reason bot --json")
    run("clawback cat --amount 1 --reason bot --json")
    run("wins void cat --all --reason bot --json")
    script.wait_for_events()
    for line in (
        "frozen --json",
        "frozen --csv",
        "blacklist wheel --json",
        "wins list claimed --csv",
        "search --activity wheel --rank wins --json",
        "user ann --all --json",
        "statement --json",
        "log --json",
        "export wheel --json",
        "unfreeze cat --reason human --json",
        "erase cat --reason asked --json",
        "end wheel --refund-draws --json",
        "repair --dry-run --data {data} --json",
    ):
        run(line)
    script.wait_for_events()


def _run_on_the_stopped_suite(script):
    list(script.execute("credit_?", "UPDATE accounts SET balance = balance + 1 WHERE user_id = 'ann'"))
    script.run("audit --data {data} --wait 0 --json", exits=1)
    script.run("reshard --databases 3 --data {data} --json")
