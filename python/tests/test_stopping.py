"""Ctrl-C, time limits, and what a notebook shows."""

import json
import logging
import signal
import sys
import threading
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

import slidecount as sc
from slidecount import _progress

LONG = {"depth": 17, "engine": "frontier", "threads": 1}


def interrupt_at(step: str, monkeypatch: pytest.MonkeyPatch) -> list[str]:
    """Has another thread send Ctrl-C, once, when a step begins. Returns the list of all steps reported."""
    steps: list[str] = []

    def progress(_: object, own: str, fraction: float) -> None:
        is_first = own.startswith(step) and not any(earlier.startswith(step) for earlier in steps)
        steps.append(own)
        if is_first:
            threading.Thread(target=signal.raise_signal, args=[signal.SIGINT]).start()

    monkeypatch.setattr(_progress.Listener, "progress", progress)
    return steps


@pytest.mark.parametrize("directory", [None, "mine"])
def test_after_ctrl_c_the_same_call_goes_on(directory: str | None, monkeypatch: pytest.MonkeyPatch) -> None:
    steps = interrupt_at("depth 16", monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        sc.count("A090573", dir=directory, **LONG)
    before = len(steps)
    assert sc.count("A090573", dir=directory, **LONG).terms[17] == 225220712
    assert steps[0].startswith("depth 1") and steps[before].startswith(("depth 16", "depth 17"))


def test_a_time_limit_is_an_exception_and_the_work_is_kept() -> None:
    with pytest.raises(sc.StoppedError):
        sc.count("A090573", depth=24, engine="frontier", time_limit=0.3, dir="mine")
    assert sc.verify("mine")[0].terms[:4] == [1, 3, 9, 30]


def test_other_threads_run_during_a_count(monkeypatch: pytest.MonkeyPatch) -> None:
    """Another thread ends the count, which nothing else would for days."""
    monkeypatch.setattr(_progress.Listener, "progress", lambda *_: None)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        sc.count("A090573", depth=28, memory="1GiB")


def test_ctrl_c_ends_a_long_plan() -> None:
    def pancakes(n: int) -> sc.Puzzle:
        asked.append(n)
        if n == 5:
            signal.raise_signal(signal.SIGINT)
        return sc.Puzzle.family("pancake", n)

    asked: list[int] = []
    with pytest.raises(KeyboardInterrupt):
        sc.plan(sc.Sequence(pancakes, depth=3), depth=250)
    assert sc.count("2x2").complete and max(asked) < 100


def test_a_notebook_gets_a_bar_and_then_a_table_and_a_plot(monkeypatch: pytest.MonkeyPatch) -> None:
    shown: list[str] = []

    def display(data: dict[str, str], **_: Any) -> Any:
        shown.append(data["text/html"])
        return SimpleNamespace(update=display)

    notebook = SimpleNamespace(
        get_ipython=lambda: SimpleNamespace(kernel=1), display=SimpleNamespace(display=display)
    )
    monkeypatch.setitem(sys.modules, "IPython", notebook)
    monkeypatch.setattr(_progress, "SECONDS_BETWEEN_BARS", 0)
    Path("<i>.json").write_text(json.dumps(WHEEL))
    html = sc.count(sc.Puzzle.file("<i>.json"), engine="frontier")._repr_html_()
    assert shown[0].startswith("<progress") and shown[-1] == ""
    assert "<td>1</td><td>2</td>" in html and "<svg" in html and "<i>" not in html


WHEEL = {
    "orbits": [{"orbitName": "A", "numPieces": 3, "numOrientations": 1}],
    "defaultPattern": {"A": {"pieces": [0, 1, 2], "orientation": [0, 0, 0]}},
    "moves": {"P": {"A": {"permutation": [1, 2, 0], "orientationDelta": [0, 0, 0]}}},
}


def test_notes_go_to_the_log(caplog: pytest.LogCaptureFixture) -> None:
    with caplog.at_level(logging.INFO, "slidecount"):
        sc.count("3x3")
    assert "radius 31" in caplog.text
