"""The exceptions. Each has the message that the command prints, and stands for one of its exit codes."""


class Error(Exception):
    """Anything that slidecount raises. On its own: I/O failed, or damage cannot be repaired."""


class InputError(Error, ValueError):
    """The input cannot be used, or the request cannot fit its budgets."""


class DisagreementError(Error):
    """A count or a check disagrees with another."""


class UnsolvableError(Error):
    """No moves lead from the position to the goal."""


class NoDiskError(Error):
    """The work stopped for lack of disk. Its checkpoint is intact."""


class StoppedError(Error):
    """The time limit has come. The same call goes on."""
