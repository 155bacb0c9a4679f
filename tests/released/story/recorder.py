"""Makes the story's calls, and notes those that later releases must answer."""

import pytest
from google.protobuf.json_format import MessageToDict
from google.protobuf.message_factory import GetMessageClass

from driver.descriptors import METHODS, call
from windfall.errors import Unavailable


class Recorder:
    def __init__(self, suite):
        self.suite, self.interrupted, self._kept = suite, [], []

    def call(self, rpc, **fields):
        return call(self.suite.client, rpc, **fields)

    def keep(self, rpc, **fields):
        """Later releases must answer this call as it is answered at the end of the story."""
        self._kept.append((rpc, fields))
        return self.call(rpc, **fields)

    def interrupt(self, rpc, *, at, balances, **fields):
        """The call loses the replies of its step `at`. Later releases must finish it, with these balances."""
        with self.suite.faults.losing_replies(at), pytest.raises(Unavailable):
            self.call(rpc, **fields)
        self.interrupted.append(_describe(rpc, fields) | {"balances": balances})

    def repeat_kept_calls(self):
        return [
            _describe(rpc, fields) | {"answer": MessageToDict(self.call(rpc, **fields))}
            for rpc, fields in self._kept
        ]


def _describe(rpc, fields):
    return {"rpc": rpc, "request": MessageToDict(GetMessageClass(METHODS[rpc].input_type)(**fields))}
