"""Puzzles from Python's own values, and their counts."""

import json
import multiprocessing
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pytest

import slidecount as sc

LRX = [[1, 2, 3, 0], [1, 0, 2, 3]]


def command(*words: str) -> subprocess.CompletedProcess[str]:
    program = Path(sys.executable).with_name("slidecount")
    return subprocess.run([program, *words], capture_output=True, text=True)


def plain_search(generators: list[list[int]], start: list[int]) -> list[int]:
    layer, seen, terms = {tuple(start)}, set(), []
    while layer:
        terms.append(len(layer))
        seen |= layer
        layer = {tuple(state[at] for at in move) for state in layer for move in generators} - seen
    return terms


def test_random_generators_count_as_a_plain_search_does() -> None:
    rng = random.Random(1)
    for _ in range(200):
        size = rng.randint(2, 7)
        generators = [rng.sample(range(size), size) for _ in range(rng.randint(1, 3))]
        start = [rng.randint(1, size) for _ in range(size)]
        expected, depth = plain_search(generators, start), rng.choice([None, 0, 2, 5, 100])
        layers = sc.count(sc.Puzzle.generators(generators, start, directed=True), depth=depth)
        assert layers.terms == expected[: None if depth is None else depth + 1]
        assert layers.complete == (depth is None or depth >= len(expected))


def test_lists_arrays_iterators_and_text_give_one_puzzle() -> None:
    forms = [np.array(LRX), np.array(LRX, dtype=np.uint8), map(tuple, LRX), [np.array(each) for each in LRX]]
    for generators in [*forms, ["(0 1 2 3)", "(0 1)"], "(1,2,3,4),(1,2)"]:
        assert sc.count(sc.Puzzle.generators(generators)).terms == [1, 3, 5, 6, 5, 3, 1]
    assert sc.count(sc.Puzzle.board(np.array([2, 3])), depth=np.int64(3)).terms == [1, 2, 3, 5]


def test_a_graph_may_come_from_networkx_an_array_or_a_file() -> None:
    grid, expected = nx.grid_2d_graph(2, 3), sc.count(sc.Puzzle.board("2x3", blank=(0, 1))).terms
    numbered = nx.convert_node_labels_to_integers(grid)
    nx.write_edgelist(numbered, "edges.txt", data=False)
    for edges in [grid, grid.edges, grid.edges(data=True), nx.MultiGraph(grid), iter(grid.edges)]:
        assert sc.count(sc.Puzzle.graph(edges, blank=(0, 1))).terms == expected
    for edges in [
        np.array(numbered.edges),
        Path("edges.txt"),
        nx.to_dict_of_lists(numbered),
        nx.generate_edgelist(numbered, data=False),
    ]:
        assert sc.count(sc.Puzzle.graph(edges, blank=1)).terms == expected
    assert sc.count(sc.Puzzle.graph(grid, fixed=[(0, 2), (1, 2)])).terms == sc.count("2x2").terms
    with pytest.raises(sc.InputError, match="matrix"):
        sc.Puzzle.graph(nx.to_numpy_array(grid, dtype=int))
    with pytest.raises(sc.InputError, match="written alike"):
        sc.Puzzle.graph([(1, 2), ("1", 2)])


def test_a_count_has_what_the_command_prints() -> None:
    printed = json.loads(command("run", "A090573", "--depth", "13", "--json").stdout)
    layers = sc.count("A090573", depth=13, dir="mine")
    assert (layers.sequence, layers.terms, layers.dir) == ("A090573", printed["terms"], Path("mine"))
    assert [vars(term) for term in layers.verdicts] == printed["verdicts"]
    assert sc.count("mine", depth=14).terms[14] == 8590731


def test_a_count_with_no_directory_leaves_none(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert [sc.count(board).dir for board in ["2x2", "3x3"]] == [None, None]
    assert list(tmp_path.iterdir()) == []


def test_a_tiny_count_is_still_compared_with_the_known_terms() -> None:
    Path("wrong.toml").write_text("[puzzle]\nboard = '2x2'\n[published]\nterms = [1, 2, 3]")
    with pytest.raises(sc.DisagreementError, match=r"a\(2\) was counted as 2"):
        sc.count("wrong.toml")


def test_threads_and_processes_count_side_by_side() -> None:
    puzzles = [sc.Puzzle.family("pancake", size) for size in [5, 9, 9, 6]]
    expected = [sc.count(puzzle) for puzzle in puzzles]
    with ThreadPoolExecutor() as threads, multiprocessing.get_context("spawn").Pool(2) as processes:
        assert list(threads.map(sc.count, puzzles)) == expected == processes.map(sc.count, puzzles)
    assert pickle.loads(pickle.dumps(puzzles)) == puzzles


def test_an_error_has_the_message_of_the_command() -> None:
    for target, options in [("A999999", {}), ("plane", {}), ("3x3", {"split": 2, "engine": "bitmap"})]:
        flags = [f"--{key}={value}" for key, value in options.items()]
        with pytest.raises(sc.InputError) as raised:
            sc.count(target, **options)
        printed = command("run", target, *flags)
        assert (printed.returncode, printed.stderr) == (2, f"slidecount: {raised.value}\n")
    with pytest.raises(sc.InputError, match='did you mean "depth"'):
        sc.count("3x3", dpeth=3)


def nested(depth: int) -> Any:
    return [nested(depth - 1)] if depth else 1


ODD_VALUES = [
    -1,
    0,
    2**64,
    10**400,
    1.5,
    float("nan"),
    "",
    "\0",
    "\ud800",
    [],
    [[]],
    [None],
    nested(200),
    {},
    True,
]


@pytest.mark.parametrize("value", ODD_VALUES, ids=range(len(ODD_VALUES)))
def test_odd_values_give_a_result_or_an_ordinary_exception(value: Any) -> None:
    board = sc.Puzzle.board("2x2")
    calls = [
        lambda: sc.count(value),
        lambda: sc.count(sc.Puzzle.board(value)),
        lambda: sc.count(sc.Puzzle.graph(value)),
        lambda: sc.count(sc.Puzzle.graph([[value, 1]])),
        lambda: sc.count(sc.Puzzle.generators(value)),
        lambda: sc.count(sc.Puzzle.generators([[value, 1]])),
        lambda: sc.count(sc.Puzzle.generators(LRX, start=value)),
        lambda: sc.count(sc.Puzzle.family("rubiks-square", value)),
        lambda: sc.solve(board, value),
        lambda: sc.solve(board, [1, 2, 0, 3], goal=value, time_limit=value),
        lambda: sc.verify(value),
        lambda: sc.table(sc.Sequence(lambda n: board if n < 3 else None, offset=value, depth=value)),
        *(
            lambda key=key: sc.count(board, **{key: value})
            for key in ["depth", "memory", "threads", "dir", "fixed"]
        ),
    ]
    refusals = []
    for call in calls:
        try:
            call()
        except (sc.Error, TypeError, ValueError, OverflowError) as error:
            refusals.append(str(error))
    assert len(refusals) >= 5 and not any("has a bug" in message for message in refusals)
