"""A limit that several databases share, such as a cap on draws, kept off the hot path.

A pool hands its total out in slices. A holder spends from its slice in its own transactions, and asks for
more only when it runs short. The pool takes back what others hold before it says that nothing is left.
Every count only grows, so any step can be lost, repeated or overtaken.
"""

from windfall.allowances.local import Allowance, AllowanceUpdate, LocalAllowance, adjust, allowance_table
from windfall.allowances.pool import AllowancePool, PoolTables
from windfall.allowances.refills import Refiller, RefillRequest

__all__ = [
    "Allowance",
    "AllowancePool",
    "AllowanceUpdate",
    "LocalAllowance",
    "PoolTables",
    "RefillRequest",
    "Refiller",
    "adjust",
    "allowance_table",
]
