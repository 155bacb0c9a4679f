"""The endpoints for those who run campaigns."""

from windfall.cli.console.endpoints import Endpoint

ENDPOINTS: tuple[Endpoint, ...] = ()
