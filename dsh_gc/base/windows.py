"""The few Windows calls that the standard library does not offer."""

import ctypes
import locale
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes.wintypes import BOOL, BOOLEAN, DWORD, HANDLE, LARGE_INTEGER, LONG, LPCWSTR, LPVOID, WORD

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
for _name, _result, _arguments in [
    ("CloseHandle", BOOL, [HANDLE]),
    ("CreateFileW", HANDLE, [LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE]),
    ("CreateSemaphoreW", HANDLE, [LPVOID, LONG, LONG, LPCWSTR]),
    ("GetConsoleProcessList", DWORD, [LPVOID, DWORD]),
    ("GetDriveTypeW", DWORD, [LPCWSTR]),
    ("GetFileInformationByHandleEx", BOOL, [HANDLE, DWORD, LPVOID, DWORD]),
    ("GetVolumeInformationW", BOOL, [LPCWSTR, LPVOID, DWORD, *[LPVOID] * 4, DWORD]),
    ("GetUserDefaultUILanguage", WORD, []),
    ("OpenSemaphoreW", HANDLE, [DWORD, BOOL, LPCWSTR]),
    ("ReleaseSemaphore", BOOL, [HANDLE, LONG, LPVOID]),
    ("SetFileInformationByHandle", BOOL, [HANDLE, DWORD, LPVOID, DWORD]),
    ("WaitForSingleObject", DWORD, [HANDLE, DWORD]),
]:
    getattr(_kernel, _name).restype = _result
    getattr(_kernel, _name).argtypes = _arguments

_READ_ATTRIBUTES, _WRITE_ATTRIBUTES, _DELETE, _SYNCHRONIZE = 0x80, 0x100, 0x1_0000, 0x10_0000
_SHARE_ALL, _OPEN_EXISTING = 7, 3
_BACKUP_SEMANTICS, _OPEN_REPARSE_POINT = 0x0200_0000, 0x0020_0000
_BASIC_INFO, _DISPOSITION_INFO = 0, 4
_ACCESS_DENIED = 5
_FIXED_DRIVE = 3
_TICKS_BEFORE_1970 = 116_444_736_000_000_000  # of 100 ns, from 1601


class _BasicInfo(ctypes.Structure):
    _fields_ = (
        ("created", LARGE_INTEGER),
        ("accessed", LARGE_INTEGER),
        ("written", LARGE_INTEGER),
        ("changed", LARGE_INTEGER),
        ("attributes", DWORD),
    )


def display_language() -> str:
    return locale.windows_locale.get(_kernel.GetUserDefaultUILanguage(), "")


def has_console_to_itself() -> bool:
    """Then no shell has started this process, and its window closes when it ends."""
    return bool(_kernel.GetConsoleProcessList((DWORD * 2)(), 2) == 1)


def is_junction(entry: os.DirEntry[str]) -> bool:
    return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT


def is_local_ntfs(drive: str) -> bool:
    """A cloud drive may call itself fixed, but seldom NTFS."""
    root, name = drive + os.sep, ctypes.create_unicode_buffer(32)
    if not drive or _kernel.GetDriveTypeW(root) != _FIXED_DRIVE:
        return False
    _kernel.GetVolumeInformationW(root, None, 0, None, None, None, name, len(name))
    return name.value in ("NTFS", "ReFS")  # a call that fails leaves the name empty


def change_time(path: str, *, follow: bool) -> int:
    """The file's ChangeTime. Python's st_ctime is its creation time here."""
    info = _BasicInfo()
    with _opened(path, _READ_ATTRIBUTES, follow=follow) as handle:
        _exchange(_kernel.GetFileInformationByHandleEx, handle, _BASIC_INFO, info)
    return max(int(info.changed) - _TICKS_BEFORE_1970, 0) * 100


def unlink_read_only(path: str) -> None:
    """Delete one name of a read-only file, and leave its other hard links read-only."""
    attributes = os.lstat(path).st_file_attributes
    writable = _BasicInfo(attributes=stat.FILE_ATTRIBUTE_NORMAL)
    change = _kernel.SetFileInformationByHandle
    with _opened(path, _DELETE | _WRITE_ATTRIBUTES, follow=False) as handle:
        _exchange(change, handle, _BASIC_INFO, writable)
        try:
            _exchange(change, handle, _DISPOSITION_INFO, BOOLEAN(True))
        finally:
            _exchange(change, handle, _BASIC_INFO, _BasicInfo(attributes=attributes))


def semaphore_exists(name: str) -> bool:
    """Whether any process has this semaphore open. Asking does not take it."""
    handle = _kernel.OpenSemaphoreW(_SYNCHRONIZE, False, name)
    if not handle:
        return ctypes.get_last_error() == _ACCESS_DENIED
    _kernel.CloseHandle(handle)
    return True


@contextmanager
def semaphore(name: str) -> Iterator[None]:
    """Hold a named semaphore of one, or raise BlockingIOError. It dies with its last handle."""
    handle = _kernel.CreateSemaphoreW(None, 1, 1, name)
    if not handle:
        code = ctypes.get_last_error()
        raise BlockingIOError(name) if code == _ACCESS_DENIED else ctypes.WinError(code)
    try:
        if _kernel.WaitForSingleObject(handle, 0):
            raise BlockingIOError(name)
        try:
            yield
        finally:
            _kernel.ReleaseSemaphore(handle, 1, None)
    finally:
        _kernel.CloseHandle(handle)


@contextmanager
def _opened(path: str, access: int, *, follow: bool) -> Iterator[int]:
    flags = _BACKUP_SEMANTICS | (0 if follow else _OPEN_REPARSE_POINT)
    handle = _kernel.CreateFileW(path, access, _SHARE_ALL, None, _OPEN_EXISTING, flags, None)
    if handle == HANDLE(-1).value:
        raise ctypes.WinError(ctypes.get_last_error())
    try:
        yield handle
    finally:
        _kernel.CloseHandle(handle)


def _exchange(
    call: "ctypes._NamedFuncPointer", handle: int, kind: int, info: _BasicInfo | BOOLEAN
) -> None:
    if not call(handle, kind, ctypes.byref(info), ctypes.sizeof(info)):
        raise ctypes.WinError(ctypes.get_last_error())
