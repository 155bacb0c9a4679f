"""How commands reach a suite."""

import getpass
from contextlib import suppress

from windfall.client import DEFAULT_TIMEOUT_SECONDS, Client, Tls
from windfall.settings import Credentials


def connect(target: str, timeout: float = DEFAULT_TIMEOUT_SECONDS, origin: str = "") -> Client:
    credentials = Credentials()
    return Client(target, origin=origin, timeout=timeout, token=credentials.token, tls=Tls.of(credentials))


def operator() -> str:
    """The login name. A change is recorded under it when there is no token."""
    with suppress(OSError, KeyError):
        return ascii(getpass.getuser())[1:-1]
    return ""
