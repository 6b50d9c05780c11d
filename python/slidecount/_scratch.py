"""Directories for counts that are given none. A stopped count keeps its directory until Python exits."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from . import _native
from .errors import NoDiskError, StoppedError

_stopped: dict[tuple[int, Hashable], str] = {}


@contextmanager
def scratch(call: Hashable) -> Iterator[str]:
    """The directory of an earlier `call` that was stopped, or else a new one."""
    # A forked process must not take its parent's directories.
    key = (os.getpid(), call)
    path = _stopped.pop(key, None) or tempfile.mkdtemp(prefix="slidecount-")
    try:
        yield path
    except (KeyboardInterrupt, StoppedError, NoDiskError):
        _stopped.setdefault(key, path)
        raise
    finally:
        if _stopped.get(key) != path:
            shutil.rmtree(path, ignore_errors=True)


@atexit.register
def _delete_stopped() -> None:
    _native.finish()
    for (process, _), path in _stopped.items():
        if process == os.getpid():
            shutil.rmtree(path, ignore_errors=True)
