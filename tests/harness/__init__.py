from driver.concurrency import at_once, eventually
from tests.harness.suite import Suite, invalid

__all__ = ["Suite", "at_once", "eventually", "invalid"]
