"""The errors that end a command."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Problem, reason

DONE_IN_PART = 5  # the exit code of a run that has failures, which is no exception


class Error(Exception):
    """A command failed. The message names the way forward."""

    exit_code = 1

    def __init__(self, message: object = "", *more: object) -> None:
        """Only a caller of the library gives anything but a message, as to stop a run."""
        super().__init__(message.text() if isinstance(message, Message) else message, *more)
        if not isinstance(message, Message):
            message = Message("raised_by_caller", text=str(self))
        self.message = message
        self.postscripts: list[Message] = []

    @property
    def code(self) -> str:
        return self.message.code

    def add_postscript(self, message: Message) -> None:
        self.postscripts.append(message)
        self.args = (f"{self} {message.text()}",)


class UsageError(Error):
    """The request or the configuration is wrong, or the folder is not a DSH home."""

    exit_code = 2


class RefusedError(Error):
    """Going on would be unsafe, so nothing was removed."""

    exit_code = 3

    def __init__(self, message: object, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = tuple(problems)


class BusyError(Error):
    """Another dsh-gc or a running DSH is in the way, so nothing was removed."""

    exit_code = 4


@contextmanager
def os_errors() -> Iterator[None]:
    """Give callers one kind of exception, with a way forward."""
    try:
        yield
    except OSError as error:
        message = Message("failed", why=reason(error))
        if error.filename:
            message = Message("failed_at", path=str(error.filename), why=reason(error))
        raise Error(message) from error
