"""The `slidecount` command."""

import signal
import sys

from . import _native


def main() -> None:
    """Runs the command that the process was started with, and exits."""
    # The command handles Ctrl-C itself, where it has work to save.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["slidecount", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
