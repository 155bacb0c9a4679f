"""What a service is made of, and the process that runs some."""

from windfall.runtime.service import App, Service

__all__ = ["App", "Service"]
