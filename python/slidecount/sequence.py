"""Sequences over n."""

import warnings
from collections.abc import Callable, Iterable

from . import _convert
from .errors import InputError
from .puzzle import Puzzle


class Sequence:
    """A sequence that has a puzzle for each n. It is a target of `extend`, `plan` and `table`.

    Args:
        puzzle: Gives the puzzle of n. The sequence ends where the function gives None.
        quantity: What each puzzle adds: "layers", "running-sums", "radius", "antipodes", "distance-sum",
            "padded-layers", "reachable", "reversal", "reversal-ways" or "nonempty-reversal-ways".
        name: The A-number, or any other name for the sequence's directory. The default is the function's name
            and the quantity.
        offset: The first n.
        depth: The one depth to take, such as 3 or "n-2", in place of a row for all depths.
        terms: The terms that are known already, to compare with.
    """

    def __init__(
        self,
        puzzle: Callable[[int], Puzzle | None],
        quantity: str = "layers",
        *,
        name: str | None = None,
        offset: int = 1,
        depth: int | str | None = None,
        terms: Iterable[int] = (),
    ) -> None:
        if not 0 <= offset <= 10_000:
            raise InputError(f"the offset {offset} is not from 0 to 10000")
        self.puzzle = puzzle
        self.quantity = quantity
        self.name = name or f"{getattr(puzzle, '__name__', 'sequence').strip('<>')}-{quantity}"
        self.offset = offset
        self.depth = None if depth is None else str(depth)
        self.terms = _convert.items(terms)

    def _keys(self, n: int) -> str | None:
        try:
            puzzle = self.puzzle(n)
        except InputError as error:
            # A function with no end of its own comes to a puzzle that is past the limits.
            if n == self.offset:
                raise
            warnings.warn(f"{self.name} ends before n = {n}: {error}", stacklevel=1)
            return None
        if puzzle is not None and not isinstance(puzzle, Puzzle):
            raise TypeError(f"for n = {n}, the function gave {type(puzzle).__name__}, and not a Puzzle")
        return None if puzzle is None else puzzle._keys
