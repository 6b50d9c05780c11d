"""A function for each command."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from . import _convert, _native
from ._progress import Listener
from ._scratch import scratch
from .puzzle import Puzzle
from .results import Layers, Plan, PuzzlePlan, Solution, Submission, Table, TableEntry, Term, Verification
from .sequence import Sequence

Name = str | os.PathLike[str]
"""An A-number, a board, or the path of a config, a puzzle file or a run."""
Target = Puzzle | Name
SequenceTarget = Sequence | Callable[[int], Puzzle | None]
"""A function alone stands for the triangle of its puzzles' layers."""

# These options say how to count, and not what. So a stopped count goes on though they change.
BUDGETS = {"threads", "memory", "disk", "time_limit", "checkpoint_every"}


class Wanted(NamedTuple):
    """A target as the native module takes it."""

    name: str | None = None
    keys: str = "{}"
    sequence: Sequence | None = None


def count(target: Target, **options: Any) -> Layers:
    """Counts the positions at each depth, up to `depth` or to the end.

    The options are those of `slidecount run`, such as `depth`, `threads`, `memory` and `engine`. Ctrl-C stops
    at a checkpoint, and the same call goes on. With `dir`, the checkpoints outlast the interpreter.
    """
    wanted, options = _wanted(target), json.loads(_convert.keys(options))
    call = json.dumps({key: options[key] for key in options.keys() - BUDGETS}, sort_keys=True)
    with scratch((wanted, call)) as path, Listener() as listener:
        found = json.loads(_native.count(wanted, json.dumps(options), path, listener))
    found["dir"] = found["dir"] and Path(found["dir"])
    return Layers(**_with_terms(found))


def plan(target: Target | SequenceTarget, **options: Any) -> Plan:
    """Forecasts the time, memory and disk of a count, and writes nothing.

    The options are those of `count`, and `sample`, a time to measure real tasks for.
    """
    with Listener() as listener:
        found = json.loads(_native.plan(_wanted(target), _convert.keys(options), listener))
    found["puzzles"] = [PuzzlePlan(**puzzle) for puzzle in found.get("puzzles", [])]
    return Plan(**found)


def extend(*targets: Target | SequenceTarget, **options: Any) -> list[Submission]:
    """Counts and confirms terms, and writes the files for the OEIS into `runs/` or `dir`.

    The options are those of `slidecount extend`, such as `time`, `depth` and `author`. The same call goes on.
    """
    wanted = [_wanted(target) for target in targets] or [Wanted()]
    with Listener() as listener:
        found = json.loads(_native.extend(wanted, _convert.keys(options), listener))
    return [Submission(**{**each, "folder": Path(each["folder"])}) for each in found]


def table(sequence: Name | SequenceTarget, *runs: Name) -> Table:
    """The first terms of a sequence over n, from short searches and from the `runs`, or those in `runs/`."""
    with Listener() as listener:
        [found] = json.loads(_native.table(_wanted(sequence), [os.fspath(run) for run in runs], listener))
    found["entries"] = [TableEntry(**entry) for entry in found["entries"]]
    return Table(**found, terms=[entry.value for entry in found["entries"]])


def solve(puzzle: Target, position: Any, *, goal: Any = None, **options: Any) -> Solution:
    """A shortest solution of a position: a list of tiles or pieces, rows of them, or text such as a scramble.

    The options are those of `slidecount solve`, such as `time_limit`, `memory` and `notation`.
    """
    flags = _convert.flags({"goal": None if goal is None else _convert.position(goal), **options})
    with Listener() as listener:
        return Solution(
            **json.loads(_native.solve(_wanted(puzzle), _convert.position(position), flags, listener))
        )


def verify(*runs: Name, **options: Any) -> list[Verification]:
    """Checks runs against their files, the known terms and each other. Any disagreement is an exception.

    The options are those of `slidecount verify`, such as `against` and `recompute`.
    """
    with Listener() as listener:
        found = json.loads(
            _native.verify([os.fspath(run) for run in runs], _convert.flags(options), listener)
        )
    return [Verification(**_with_terms(each)) for each in found]


def _wanted(target: Target | SequenceTarget) -> Wanted:
    if isinstance(target, Puzzle):
        return Wanted(keys=target._keys)
    if isinstance(target, Sequence):
        return Wanted(sequence=target)
    if callable(target):
        return Wanted(sequence=Sequence(target))
    return Wanted(name=os.fspath(target))


def _with_terms(found: dict[str, Any]) -> dict[str, Any]:
    return {**found, "verdicts": [Term(**term) for term in found["verdicts"]]}
