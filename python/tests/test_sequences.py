"""Sequences over n from functions, and the other commands."""

from pathlib import Path

import pytest

import slidecount as sc


def lx(n: int) -> sc.Puzzle:
    return sc.Puzzle.generators([[*range(1, n), 0], [1, 0, *range(2, n)]], directed=True)


def test_a_function_is_extended_planned_and_tabled() -> None:
    antipodes = sc.Sequence(lx, "antipodes", offset=2, terms=[1, 3, 3])
    [submission] = sc.extend(antipodes, depth=7)
    assert (submission.name, submission.offset, submission.terms) == ("lx-antipodes", 2, [1, 3, 3, 2, 1, 2])
    assert "known elsewhere" in submission.summary and "not in the catalogue" not in submission.summary
    assert [(row.n, row.positions) for row in sc.plan(antipodes, depth=4).puzzles] == [
        (2, 2),
        (3, 6),
        (4, 24),
    ]
    assert sc.table(sc.Sequence(lambda n: lx(n) if n < 6 else None, offset=2, depth=1)).terms == [1, 2, 2, 2]


def test_a_function_alone_is_a_triangle() -> None:
    [submission] = sc.extend(lambda n: sc.Puzzle.board((2, n)) if n < 3 else None, time="1m")
    assert (submission.folder / "example.txt").read_text().splitlines()[1:3] == [
        "  1, 1;",
        "  1, 2, 2, 2, 2, 2, 1;",
    ]


def test_a_function_claims_no_term_of_the_catalogue() -> None:
    [reversals] = sc.extend(sc.Sequence(lx, "reversal", offset=2), depth=6)
    assert "known elsewhere (A048200): a(2)-a(6)" in reversals.summary


def test_a_wrong_known_term_is_a_disagreement() -> None:
    with pytest.raises(sc.DisagreementError, match=r"a\(3\)"):
        sc.extend(sc.Sequence(lx, "antipodes", offset=2, terms=[1, 4]), depth=4)


def test_the_functions_own_exception_comes_through() -> None:
    with pytest.raises(ZeroDivisionError):
        sc.table(lambda n: lx(n + 2 + 0 // (3 - n)))
    with pytest.raises(TypeError, match="not a Puzzle"):
        sc.table(lambda n: "3x3")
    with pytest.raises(sc.InputError, match="directory"):
        sc.extend(sc.Sequence(lx, name="../outside", offset=2))


def test_a_function_with_no_end_stops_at_the_limits() -> None:
    with pytest.warns(UserWarning, match="ends before n = 3"):
        table = sc.table(sc.Sequence(lambda n: sc.Puzzle.family("lrx", 100 * n), depth=2))
    assert table.terms == [6, 6]


def test_a_position_may_be_a_list_rows_or_a_scramble() -> None:
    board = sc.Puzzle.board("2x3")
    for position in [[1, 2, 3, 0, 4, 5], [[1, 2, 3], [0, 4, 5]], "1 2 3/0 4 5"]:
        assert sc.solve(board, position).moves == [4, 5]
    assert sc.solve(board, [1, 0, 2, 3, 4, 5], goal=range(6), notation="udlr").moves == ["R"]
    assert sc.solve("2x3", [1, 2, 3, 0, 4, 5]).moves == [4, 5]
    assert sc.solve("A080601", ["R", "U"]).moves == ["U'", "R'"]
    assert sc.solve("A080601", "R U2").moves == ["U2", "R'"]
    assert sc.solve(sc.Puzzle.family("pancake", 4), [4, 2, 1, 3]).length == 3
    assert sc.solve(sc.Puzzle.graph([(0, 1), (1, 2), (2, 0)]), [1, 0, 2]).moves == [2]
    with pytest.raises(sc.UnsolvableError):
        sc.solve(board, [2, 1, 3, 4, 5, 0])


def test_verify_names_what_disagrees() -> None:
    for engine in ["frontier", "bitmap"]:
        sc.count("2x2x2", depth=5, engine=engine, dir=f"runs/{engine}")
    [found] = sc.verify("runs")
    assert len(found.runs) == 2 and all("bitmap, frontier" in term.verdict for term in found.verdicts)
    Path("wrong.txt").write_text("1, 3, 7")
    with pytest.raises(sc.DisagreementError, match=r"wrong\.txt has 7"):
        sc.verify("runs", against="wrong.txt")
