"""The ways to describe a puzzle."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable
from typing import Any

from . import _convert, _native
from .errors import InputError


class Puzzle:
    """A sliding or permutation puzzle. The keywords are the command's flags for a puzzle.

    A puzzle is checked when it is made. It cannot be changed, and it can be pickled.
    """

    def __init__(self, **options: Any) -> None:
        self._keys = _convert.keys(options)
        self._title = _native.describe(self._keys)

    @classmethod
    def board(cls, board: str | Iterable[int], **options: Any) -> Puzzle:
        """A board such as `"3x4"`, `(3, 4)`, `"hex:3x4"` or `"quarter-plane"`.

        It takes `metric`, `blank`, `fixed`, `wrap` and `start`.
        """
        return cls(board=board, **options)

    @classmethod
    def graph(cls, edges: Any, **options: Any) -> Puzzle:
        """Tiles on a graph: a networkx graph, any iterable of edges, or the path of a file of edges.

        A tile slides both ways along an edge. It takes `blank`, `fixed` and `start`.
        """
        if isinstance(edges, (str, os.PathLike)):
            return cls(edges=os.path.abspath(edges), **options)
        pairs = [_ends(edge) for edge in _convert.items(_edges(edges))]
        vertices = {vertex for pair in pairs for vertex in pair}
        if len(set(map(_name, vertices))) < len(vertices):
            raise InputError("two vertices of the graph are written alike, as 1 and '1' are")
        if options.get("blank") is not None:
            options["blank"] = _name(options["blank"])
        if options.get("fixed") is not None:
            fixed = options["fixed"]
            is_one = isinstance(fixed, (str, int, tuple)) and (
                fixed in vertices or not isinstance(fixed, tuple)
            )
            options["fixed"] = [_name(vertex) for vertex in ([fixed] if is_one else _convert.items(fixed))]
        return cls(edges=[[_name(vertex) for vertex in pair] for pair in pairs], **options)

    @classmethod
    def generators(
        cls, generators: Iterable[Any], start: Any = None, directed: bool = False, **options: Any
    ) -> Puzzle:
        """Pieces that some permutations move. Each is a list such as `[1, 2, 0]`, or text such as `"(0 1)"`.

        `start` has a label for each piece. Unless the puzzle is `directed`, the inverses are moves too.
        """
        listed = list(generators) if isinstance(generators, (set, frozenset)) else generators
        return cls(generator=listed, start=start, directed=bool(directed), **options)

    @classmethod
    def family(cls, name: str, size: int | None = None, **options: Any) -> Puzzle:
        """A permutation puzzle by name, such as `("pancake", 9)` or `"rubiks-cube"`."""
        return cls(family=name, size=size, **options)

    @classmethod
    def file(cls, path: str | os.PathLike[str], **options: Any) -> Puzzle:
        """The puzzle in a file of twsearch, ksolve, cubing.js or GAP. It takes `moves` and `metric`."""
        return cls(tws=os.path.abspath(path), **options)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Puzzle) and self._keys == other._keys

    def __hash__(self) -> int:
        return hash(self._keys)

    def __str__(self) -> str:
        return self._title

    def __repr__(self) -> str:
        return f"<Puzzle {self._title}>"


def _edges(graph: Any) -> Any:
    """The edges of a networkx graph or one of its views, of an array, or of a dict of neighbours."""
    if hasattr(graph, "tolist"):
        return graph.tolist()
    if isinstance(graph, dict):
        return ((vertex, other) for vertex, others in graph.items() for other in others)
    edges = getattr(graph, "edges", graph)
    # A view that is called leaves out the keys of a multigraph.
    return edges() if callable(edges) else edges


def _ends(edge: Any) -> list[Hashable]:
    """The two ends of an edge, which may be a line of text, or have networkx's dict of data after it."""
    ends = edge.split() if isinstance(edge, str) else _convert.items(edge)
    if len(ends) != 2 and not (len(ends) == 3 and isinstance(ends[2], dict)):
        raise InputError(f"an edge has two ends, and {str(edge)[:60]} has {len(ends)}; a matrix is not taken")
    return [tuple(end) if isinstance(end, list) else end for end in ends[:2]]


def _name(vertex: Hashable) -> str:
    """The name of a vertex. A tuple is named like the cell `0,1`."""
    return ",".join(map(_name, vertex)) if isinstance(vertex, tuple) else str(vertex)
