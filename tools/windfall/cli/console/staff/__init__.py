"""The endpoints for support, fulfilment, finance and whoever is on call."""

from windfall.cli.console.endpoints import Endpoint

ENDPOINTS: tuple[Endpoint, ...] = ()
