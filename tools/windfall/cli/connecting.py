"""How commands reach a suite."""

import getpass
from contextlib import suppress

from windfall.client import DEFAULT_TIMEOUT_SECONDS, Client, Tls
from windfall.settings import Credentials


def connect(target: str, timeout: float = DEFAULT_TIMEOUT_SECONDS, origin: str = "") -> Client:
    given = Credentials()
    return Client(target, origin=origin, timeout=timeout, token=given.token, tls=Tls.of(given))


def operator() -> str:
    """Whom to record a change under, where no token says."""
    with suppress(OSError, KeyError):
        return ascii(getpass.getuser())[1:-1]
    return ""
