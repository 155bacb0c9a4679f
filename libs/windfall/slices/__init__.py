"""A limit that several databases share, such as a cap on draws, kept off the hot path.

A pool hands its total out in slices. A holder spends from its slice in its own transactions, and asks for
more only when it runs short. The pool takes back what others hold before it says that nothing is left.
Every count only grows, so any step can be lost, repeated or overtaken.
"""

from windfall.slices.pool import Pools, Treasury
from windfall.slices.purse import Purse, Slice, Terms, adjust, slices_in
from windfall.slices.refills import Need, Refills

__all__ = ["Need", "Pools", "Purse", "Refills", "Slice", "Terms", "Treasury", "adjust", "slices_in"]
