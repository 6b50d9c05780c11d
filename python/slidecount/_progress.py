"""What a call shows while it works: a progress bar in a notebook, and notes in the log."""

import logging
import sys
import time
from html import escape
from typing import Any

LOG = logging.getLogger("slidecount")
# A bar appears only for work that lasts this long, and is then drawn no more often.
SECONDS_BETWEEN_BARS = 0.25


class Listener:
    """Hears from the native module. As a context, it removes its bar at the end."""

    def __init__(self) -> None:
        self.drawn = time.monotonic()
        self.bar: Any = None

    def note(self, text: str) -> None:
        LOG.log(logging.WARNING if text.startswith("warning: ") else logging.INFO, "%s", text)

    def progress(self, step: str, fraction: float) -> None:
        if time.monotonic() - self.drawn >= SECONDS_BETWEEN_BARS:
            self.drawn = time.monotonic()
            self.show(f'<progress value="{fraction:.3f}"></progress> {escape(step)}')

    def show(self, html: str) -> None:
        # IPython is never imported here: a notebook has imported it already.
        ipython = sys.modules.get("IPython")
        if self.bar is not None:
            self.bar.update({"text/html": html}, raw=True)
        elif ipython is not None and hasattr(ipython.get_ipython(), "kernel"):
            self.bar = ipython.display.display({"text/html": html}, raw=True, display_id=True)

    def __enter__(self) -> "Listener":
        return self

    def __exit__(self, *_: object) -> None:
        if self.bar is not None:
            self.show("")
