"""What the functions return. Each has the fields of its command's `--json`."""

import json
from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path

from . import _native


@dataclass(frozen=True)
class Term:
    """One term, who had it before, and what confirms it."""

    n: int
    count: int
    status: str
    """One of "published", "elsewhere", "recorded", "given" and "new"."""
    standing: str
    """The status in words."""
    confirmed: bool
    verdict: str
    """What confirms the term, in words."""


@dataclass(frozen=True)
class Layers:
    """How many positions lie at each depth. A notebook shows a table and a plot."""

    sequence: str | None
    """The A-number, if the catalogue has the puzzle."""
    puzzle: str
    terms: list[int]
    complete: bool
    """Whether the terms are all the layers that there are."""
    engine: str = field(repr=False, compare=False)
    dir: Path | None = field(repr=False, compare=False)
    seconds: float = field(repr=False, compare=False)
    cpu_seconds: float = field(repr=False, compare=False)
    verdicts: list[Term] = field(repr=False, compare=False)

    def svg(self) -> str:
        """A plot of the terms."""
        terms = json.dumps([asdict(term) for term in self.verdicts])
        return _native.plot(self.sequence or "Layers", self.puzzle, terms)

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><td>{term.n}</td><td>{term.count}</td>"
            f"<td>{escape(term.standing)}, {escape(term.verdict)}</td></tr>"
            for term in self.verdicts
        )
        head = f"<caption>{escape(self.puzzle)}</caption><tr><th>n</th><th>a(n)</th><th>status</th></tr>"
        return f"<table>{head}{rows}</table>{self.svg()}"


@dataclass(frozen=True)
class PuzzlePlan:
    """The cost of one count of one puzzle of a sequence over n."""

    n: int
    puzzle: str
    status: str
    positions: float
    engine: str | None
    fits: bool
    seconds: float | None = None
    cpu_seconds: float | None = None
    memory_bytes: float | None = None
    disk_bytes: float | None = None


@dataclass(frozen=True)
class Plan:
    """The forecast cost of a run from the start. The costs are None if the engine refuses the depth."""

    engine: str | None
    depth: int
    fits: bool
    positions: float
    """The size of the last layer."""
    cpu_seconds: float | None
    seconds: float | None
    seconds_left: float | None
    memory_bytes: float | None
    disk_bytes: float | None
    sampled_tasks: int | None = None
    """With `sample`, how many real tasks were done. The next three fields are then standard errors."""
    positions_error: float | None = None
    cpu_seconds_error: float | None = None
    memory_bytes_error: float | None = None
    puzzles: list[PuzzlePlan] = field(default_factory=list, repr=False)
    """For a sequence over n, each puzzle up to the one that the other fields are of."""


@dataclass(frozen=True)
class Submission:
    """The confirmed terms of a sequence, and the folder of the files that go to the OEIS."""

    name: str
    folder: Path
    offset: int
    terms: list[int]
    summary: str


@dataclass(frozen=True)
class Solution:
    """Moves that solve a position. They have been replayed."""

    length: int
    moves: list[int | str]
    """The number of each moved tile, or else the name of each move."""
    shortest: bool
    """Whether it is proven that no solution is shorter."""
    at_least: int
    from_goal: bool = field(repr=False)


@dataclass(frozen=True)
class Verification:
    """What the runs of one sequence show together."""

    sequence: str | None
    title: str
    runs: dict[str, list[str]]
    """The path of each run, and what was checked."""
    terms: list[int]
    verdicts: list[Term] = field(repr=False)
    disagreements: list[str] = field(repr=False)


@dataclass(frozen=True)
class TableEntry:
    """One term of a sequence over n, and where it comes from."""

    n: int
    puzzle: str
    value: int
    origin: str
    """One of "searched", "run" and "quoted"."""
    standing: str | None
    """Who has the term, unless the sequence's entry in the OEIS does."""
    source: str | None = None


@dataclass(frozen=True)
class Table:
    """The first terms of a sequence over n."""

    name: str
    quantity: str
    terms: list[int]
    entries: list[TableEntry] = field(repr=False)
