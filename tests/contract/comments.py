"""What the protos' comments promise."""

import re
from functools import cache

from driver.descriptors import METHODS
from scripts.comments import all_comments, comment_on
from tests.contract.shapes import takes_request_id
from windfall.api.errors.v1.errors_pb2 import Reason

REASONS = {name.removeprefix("REASON_") for name, number in Reason.items() if number}


def _reasons_in(text):
    return REASONS & set(re.findall(r"[A-Z_]+", text))


@cache
def reasons_of(rpc):
    method = METHODS[rpc]
    general = re.search(
        r"Any RPC can fail with (.*), and any that takes (.*?)\.", comment_on(Reason.DESCRIPTOR)
    )
    reasons = _reasons_in(general[1]) | _reasons_in(comment_on(method))
    if takes_request_id(method):
        reasons |= _reasons_in(general[2])
    if like := re.search(r"can fail as (\w+) does", comment_on(method)):
        reasons |= reasons_of(f"{rpc.partition('.')[0]}.{like[1]}")
    return reasons


def _about(reason):
    return comment_on(Reason.DESCRIPTOR, f"REASON_{reason}")


def code_of(reason):
    return _about(reason).partition(".")[0]


def metadata_of(reason):
    listed = re.sub(r"\(.*?\)", "", _about(reason).partition("Metadata:")[2])
    return set(re.findall(r"\w[\w ]*\b", listed))


def requires_a_field(message):
    return any(comment_on(field).startswith("Required") for field in message.fields)


def declared_rpcs():
    return {name for name in all_comments() if re.fullmatch(r".*\.\w+Service\.\w+", name)}
