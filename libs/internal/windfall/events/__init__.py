"""Events: from each database's outbox, over Kafka or directly, to the services that consume them."""

from windfall.events.consumer import Consumer, Subscription

__all__ = ["Consumer", "Subscription"]
