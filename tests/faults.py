"""Makes the Nth change to a disk go wrong."""

import os
from contextlib import contextmanager

import pytest

_STEPS = ("rename", "replace", "unlink", "rmdir", "mkdir", "chmod", "link", "fsync", "open")


class Killed(BaseException):
    pass


class Fault:
    """From a kill on, every change fails, so no clean-up code can do what a dead process cannot."""

    def __init__(self, step, error=None, after=False, lasting=False):
        self.step, self.after = step, after
        self.error, self.lasting = error or Killed(), lasting or not error
        self.seen = 0

    @property
    def has_struck(self):
        return self.seen > self.step

    def wrap(self, name, real):
        def faulty(*arguments, **options):
            is_reading = name == "open" and not arguments[1] & os.O_CREAT
            if is_reading or str(arguments[0]).startswith(self.exempt):
                return real(*arguments, **options)
            is_due = self.seen == self.step
            self.seen += 1
            if is_due and self.after:
                result = real(*arguments, **options)
                if name == "open":
                    os.close(result)
            if is_due or (self.lasting and self.has_struck):
                raise self.error
            return real(*arguments, **options)

        return faulty

    @contextmanager
    def striking(self):
        from dsh_gc.base.filesystem import absolute

        self.exempt = absolute(os.environ["DSH_GC_CACHE"])
        with pytest.MonkeyPatch.context() as patch:
            for name in _STEPS:
                patch.setattr(os, name, self.wrap(name, getattr(os, name)))
            if os.name == "nt":
                from dsh_gc.base import windows

                patch.setattr(windows, "unlink_read_only", self.wrap("", windows.unlink_read_only))
            yield
