"""Counts the positions of a sliding or permutation puzzle that lie exactly n moves from the start.

>>> import slidecount as sc
>>> sc.count("A090573", depth=6).terms
[1, 3, 9, 30, 102, 324, 1029]

Each function takes the flags of its command as keywords, so `--time-limit 2h` is `time_limit="2h"`.
"""

from . import _native
from .commands import count, extend, plan, solve, table, verify
from .errors import DisagreementError, Error, InputError, NoDiskError, StoppedError, UnsolvableError
from .puzzle import Puzzle
from .results import Layers, Plan, PuzzlePlan, Solution, Submission, Table, TableEntry, Term, Verification
from .sequence import Sequence

__version__ = _native.VERSION
__all__ = [
    "DisagreementError",
    "Error",
    "InputError",
    "Layers",
    "NoDiskError",
    "Plan",
    "Puzzle",
    "PuzzlePlan",
    "Sequence",
    "Solution",
    "StoppedError",
    "Submission",
    "Table",
    "TableEntry",
    "Term",
    "UnsolvableError",
    "Verification",
    "count",
    "extend",
    "plan",
    "solve",
    "table",
    "verify",
]
