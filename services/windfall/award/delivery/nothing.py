"""Awards of nothing ("thanks for playing"). The win is recorded, and is delivered at once."""

from windfall.award.delivery.kind import DeliveryKind
from windfall.award.domain.wins import deliver_at_once

KIND = DeliveryKind("nothing", start=deliver_at_once)
