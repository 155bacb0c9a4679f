"""The endpoints for support, fulfilment, finance and whoever is on call."""

from windfall.cli.console.staff import finance, on_call, shipping, users

ENDPOINTS = (*users.ENDPOINTS, *shipping.ENDPOINTS, *finance.ENDPOINTS, *on_call.ENDPOINTS)
