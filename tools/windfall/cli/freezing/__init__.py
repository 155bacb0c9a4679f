"""`windfall freeze`, `unfreeze` and `frozen`: stop users from taking part, and let them back."""

from windfall.cli.freezing.changing import freeze, unfreeze
from windfall.cli.freezing.listing import frozen

__all__ = ["freeze", "frozen", "unfreeze"]
