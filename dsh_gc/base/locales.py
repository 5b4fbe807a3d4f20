"""The languages that the user has asked for. No locale has to be installed."""

import os
import sys


def preferred_locales() -> list[str]:
    """Such as `zh_CN.UTF-8`, the most wanted first."""
    return [os.environ.get("DSH_GC_LANG", ""), *_of_the_system()]


def _of_the_system() -> list[str]:
    if sys.platform == "win32":
        from dsh_gc.base import windows

        return [windows.display_language()]
    else:
        settings = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
        locale = next(filter(None, settings), "")
        if locale in ("C", "POSIX"):  # which a script sets to be sure of English
            return []
        return [*os.environ.get("LANGUAGE", "").split(":"), locale]
