"""Makes the Nth change to a disk go wrong."""

import errno
import os
import shutil
from contextlib import contextmanager, suppress
from itertools import count

import pytest

import dsh_gc
from tests.support import files, remove

_STEPS = (
    "rename",
    "replace",
    "unlink",
    "rmdir",
    "mkdir",
    "chmod",
    "link",
    "fsync",
    "ftruncate",
    "open",
)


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


def in_use():
    error = PermissionError(errno.EACCES, "The file is being used by another process")
    error.winerror = 32
    return error


FAULTS = {
    "killed before": lambda step: Fault(step),
    "killed after": lambda step: Fault(step, after=True),
    "disk full": lambda step: Fault(step, OSError(errno.ENOSPC, "No space left"), lasting=True),
    "denied": lambda step: Fault(step, PermissionError(errno.EACCES, "Permission denied")),
    "open elsewhere": lambda step: Fault(step, in_use(), lasting=True),
}


def at_every_step(folder, make_fault, prepare, hit):
    """Yields a fresh scene after each step of `hit` has gone wrong, and at last after none."""
    for step in count():
        scene, fault = prepare(folder / f"home{step}"), make_fault(step)
        with suppress(Killed, dsh_gc.Error), fault.striking():
            hit(scene)
        yield scene
        if not fault.has_struck:
            assert step > 5
            return
        for path in files(folder / f"home{step}", own=True).values():
            remove(path)
        shutil.rmtree(folder / f"home{step}")


def deny_renaming_to(patch, name):
    real = os.rename

    def rename(source, target):
        if target.endswith(name):
            raise PermissionError(errno.EACCES, "Permission denied")
        real(source, target)

    patch.setattr(os, "rename", rename)
