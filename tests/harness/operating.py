"""Shorthand for what operators do, and for reading what the log says of it."""

import json
from contextlib import contextmanager

from google.protobuf.json_format import MessageToDict

from tests.harness.forking import windfall
from windfall.cli.commands.log import read_log
from windfall.tokens import Keys

ADDRESS = {"recipient": "张三", "street": "东路 1 号", "phone": "013800138000"}


def freeze(suite, *users, **fields):
    return suite.client.credit.freeze_users(user_ids=users, **{"reason": "a cheat"} | fields)


def unfreeze(suite, *users, **fields):
    return suite.client.credit.unfreeze_users(user_ids=users, **{"reason": "a mistake"} | fields)


@contextmanager
def frozen(suite, user):
    freeze(suite, user)
    yield
    unfreeze(suite, user)


def void(suite, win, **fields):
    return suite.client.award.void_win(**win, **{"reason": "a cheat"} | fields)


def get_win(suite, win):
    return suite.client.award.get_win(**win).win


def claimed_win(fair):
    win = fair.win()
    fair.suite.client.award.claim_win(**win, address=ADDRESS)
    return win


def recover(suite, condition):
    """Let the recovery workers finish what a failure has left."""
    suite.clock.advance(seconds=suite.settings.completer_delay_seconds)
    return suite.work_until(condition)


def logged(suite, **filters):
    """The log's entries, the oldest first, as (action, before, after)."""
    entries = reversed(list(read_log(suite.client, **filters)))
    return [(each.action, MessageToDict(each.before), MessageToDict(each.after)) for each in entries]


def command(suite, *arguments, role="admin", **options):
    """Run `windfall` against the suite, as the operator "ops" if it has keys."""
    keys = Keys(suite.settings)
    env = {"WINDFALL_TOKEN": keys.sign("ops", [role], 3600)} if keys else {"LOGNAME": "ops"}
    printed = windfall(*arguments, "--target", suite.target, env=env, **options)
    return json.loads(printed) if "--json" in arguments else printed
