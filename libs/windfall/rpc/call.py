from typing import NamedTuple

from windfall.rpc.fields import Fields
from windfall.store import Request, digest


class Call(NamedTuple):
    """Who is calling."""

    origin: str

    def request(self, given: Fields, *parameters: object) -> Request:
        """The request's identity. `parameters` are all that a retry must repeat, with defaults filled in."""
        return Request(self.origin, given.id("request_id"), digest(*parameters))
