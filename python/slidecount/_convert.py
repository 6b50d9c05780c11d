"""Python's values as the keys of a config, and as flags."""

import json
import numbers
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from itertools import islice
from typing import Any

from .errors import InputError

# An iterable may have no end.
MOST_ITEMS = 1 << 20


def items(values: Iterable[Any]) -> list[Any]:
    """The items of an iterable, within the limit."""
    found = list(islice(values, MOST_ITEMS + 1))
    if len(found) > MOST_ITEMS:
        raise InputError(f"a list has more than {MOST_ITEMS} items, which is the limit")
    return found


def plain(value: Any) -> Any:
    """A value as text, a number, a switch or lists of those."""
    if isinstance(value, (str, int, float)):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)}us"
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, Iterable) and not isinstance(value, (Mapping, set, frozenset)):
        return [item if type(item) is int else plain(item) for item in items(value)]
    raise TypeError(f"slidecount takes text, numbers and lists, not {type(value).__name__}")


def keys(options: Mapping[str, Any]) -> str:
    """The options that are not None, as a JSON object."""
    return json.dumps(
        {key: plain(value) for key, value in options.items() if value is not None}, allow_nan=False
    )


def text(value: Any) -> str:
    """A value as the command takes it, with lists in brackets."""
    value = plain(value)
    return f"[{', '.join(map(text, value))}]" if isinstance(value, list) else str(value)


def position(value: Any) -> str:
    """A position as the command takes it. Moves stand side by side, since `[R, U]` is a commutator."""
    value = plain(value)
    is_words = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return " ".join(value) if is_words else text(value)


def flags(options: Mapping[str, Any]) -> list[str]:
    """The options as flags. A list repeats its flag."""
    found = []
    for key, value in options.items():
        flag = "--" + key.replace("_", "-")
        if value is True:
            found.append(flag)
        elif value is not None and value is not False:
            values = plain(value)
            found += [f"{flag}={text(each)}" for each in (values if isinstance(values, list) else [values])]
    return found
