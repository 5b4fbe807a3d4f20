"""Decoding a file of Zstandard frames, and knowing for sure how it ends."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO

import zstandard

from dsh_gc.base.messages import Message

MAGIC = b"\x28\xb5\x2f\xfd"
MAX_WINDOW = 128 << 20
CHUNK = 256 << 10

# The decoder does not complain when its input stops inside a frame. So one more frame follows the
# file's last byte: its text comes out only if the file ended between two frames. The text is
# random, so no file holds it, and it compresses, so a cut raw block cannot echo it.
_PROOF_TEXT = os.urandom(16) * 8
_PROOF_FRAME = zstandard.compress(_PROOF_TEXT)


def _keep_freed_memory() -> None:
    """Stop glibc giving memory back after each chunk, to fault it in again for the next.

    It keeps twice the largest block that it has seen freed. No page of this one is touched.
    """
    bytes(16 << 20)


_keep_freed_memory()


class UnprovenError(Exception):
    """The file is torn or damaged, and what was decoded so far must be thrown away."""


class LimitError(Exception):
    """The input is past a limit that the docs state."""

    def __init__(self, message: Message) -> None:
        super().__init__(message.code)
        self.message = message


class _NoFrameError(Exception):
    """No frame starts where one should."""


class _CutError(Exception):
    """The file ends inside this frame."""


def is_zstd(head: bytes) -> bool:
    return head.startswith(MAGIC) or _is_skippable(head)


def decode_whole(read: Callable[[int], bytes]) -> Iterator[bytes]:
    """The text of an intact file, with no Python between one frame and the next."""
    decoder = zstandard.ZstdDecompressor(max_window_size=MAX_WINDOW)
    reader = decoder.stream_reader(_WithProof(read), CHUNK, read_across_frames=True)  # type: ignore[arg-type]
    held = b""
    try:
        while chunk := reader.read(CHUNK):
            if len(chunk) < len(_PROOF_TEXT):
                held += chunk
            else:
                yield held
                held = chunk
    except zstandard.ZstdError:
        raise UnprovenError from None
    if not held.endswith(_PROOF_TEXT):
        raise UnprovenError
    yield held.removesuffix(_PROOF_TEXT)


class _WithProof:
    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self._ended = False

    def read(self, size: int) -> bytes:
        if self._ended:
            return b""
        data = self._read(size)
        self._ended = not data
        return data or _PROOF_FRAME


class FrameWalk:
    """The text of any file, frame by frame: all that can be read, and what is wrong with it.

    A torn last frame counts as far as it decodes. After damage, the walk resumes at the next frame.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._decoder = zstandard.ZstdDecompressor(max_window_size=MAX_WINDOW)
        self.damage: Message | None = None
        self.warning: Message | None = None
        self.tear: Message | None = None  # the file ends inside its last frame
        self.is_cut = False  # its last frame is torn or damaged
        self.unproven: list[range] = []  # the parts of the text that came from such frames

    def __iter__(self) -> Iterator[bytes]:
        size = self._file.seek(0, os.SEEK_END)
        offset: int | None = 0
        cut_at, length = None, 0
        while offset is not None and offset < size:
            in_step = cut_at is None and self.damage is None
            start = length
            try:
                for chunk in self._frame(offset, in_step):
                    length += len(chunk)
                    yield chunk
            except (_CutError, _NoFrameError, zstandard.ZstdError) as error:
                if offset > 0 and self._only_zeros_from(offset):
                    self.warning = Message("trailing_zeros", offset=offset)
                    return
                self.is_cut = True
                if in_step and isinstance(error, _CutError):
                    cut_at, self.tear = offset, Message("frame_torn", offset=offset)
                elif in_step and isinstance(error, _NoFrameError):
                    self.damage = Message("no_frame", offset=offset)
                elif in_step:
                    text = str(error).split(": ")[-1]
                    self.damage = Message("frame_damaged", offset=offset, text=text)
                # A frame that is cut in its checksum can pass with the first bytes of the next.
                step = -len(MAGIC) if isinstance(error, _NoFrameError) else 1
                offset = find(self._file, MAGIC, max(offset + step, 0))
                self.unproven.append(range(start, length := length + 1))
                yield b"\n"
            else:
                offset, self.is_cut = self._file.tell(), False
                if cut_at is not None:
                    self.damage = Message("frame_cut", offset=cut_at)

    def _frame(self, offset: int, in_step: bool) -> Iterator[bytes]:
        """Decode a block at a time: that bounds the output, and keeps all before a fault."""
        self._file.seek(offset)
        head = self._file.read(6)  # and no more, since going back in a zip's member is slow
        if _is_skippable(head) and len(head := head + self._file.read(2)) == 8:
            end = offset + 8 + int.from_bytes(head[4:8], "little")
            if end > self._file.seek(0, os.SEEK_END):
                raise _CutError
            self._file.seek(end)
            return
        if len(head) >= 4 and not head.startswith(MAGIC):
            raise _NoFrameError
        if len(head) < 6:
            raise _CutError
        head += self._exactly(zstandard.frame_header_size(head) - len(head))
        if in_step and _window_size(head) > MAX_WINDOW:
            raise LimitError(Message("window_too_large", mebibytes=MAX_WINDOW >> 20, offset=offset))
        stream = self._decoder.decompressobj()
        stream.decompress(head)
        is_last = False
        while not is_last:
            block_header = self._exactly(3)
            is_last, wanted, _ = _parse_block_header(block_header)
            block = self._file.read(wanted)
            yield stream.decompress(block_header + block)
            if len(block) < wanted:
                raise _CutError
        if head[4] & 4:
            stream.decompress(self._exactly(4))  # the checksum

    def _exactly(self, size: int) -> bytes:
        data = self._file.read(size)
        if len(data) < size:
            raise _CutError
        return data

    def _only_zeros_from(self, offset: int) -> bool:
        self._file.seek(offset)
        return not any(data.strip(b"\0") for data in iter(lambda: self._file.read(4096), b""))


def least_text(path: str) -> int:
    """How much text a file has at least, by its blocks' headers. This decodes nothing."""
    total = 0
    with open(path, "rb") as file, suppress(zstandard.ZstdError):
        while (head := file.read(18)).startswith(MAGIC):
            file.seek(zstandard.frame_header_size(head) - len(head), os.SEEK_CUR)
            is_last = False
            while not is_last and len(block_header := file.read(3)) == 3:
                is_last, stored, repeated = _parse_block_header(block_header)
                total += min(repeated, zstandard.BLOCKSIZE_MAX)
                file.seek(stored, os.SEEK_CUR)
            file.seek(head[4] & 4, os.SEEK_CUR)  # the checksum
    return total


def _parse_block_header(header: bytes) -> tuple[bool, int, int]:
    """Whether it is its frame's last, its length in the file, and how often it repeats one byte."""
    fields = int.from_bytes(header, "little")
    is_last, is_run, size = bool(fields & 1), fields >> 1 & 3 == 1, fields >> 3
    return (is_last, 1, size) if is_run else (is_last, size, 0)


def find(file: IO[bytes], needle: bytes, offset: int) -> int | None:
    """Where `needle` next stands in a file, from `offset` on."""
    while True:
        file.seek(offset)
        data = file.read(8192)
        if (position := data.find(needle)) >= 0:
            return offset + position
        if len(data) < 8192:
            return None
        offset += len(data) - len(needle) + 1


def _is_skippable(head: bytes) -> bool:
    return head[1:4] == b"\x2a\x4d\x18" and head[0] >> 4 == 5


def _window_size(head: bytes) -> int:
    if head[4] & 0x20:  # a single segment: the window is the content
        return int(zstandard.get_frame_parameters(head).window_size)
    return (8 + (head[5] & 7)) << (7 + (head[5] >> 3))


LONGEST_HEADER = 64 << 10


def first_record(log: IO[bytes], is_compressed: bool) -> bytes:
    """The first line, or all of the first frame: DSH wants the header alone in it."""
    if not is_compressed:
        return log.readline(LONGEST_HEADER)
    decoder = zstandard.ZstdDecompressor(max_window_size=MAX_WINDOW)
    try:
        return decoder.stream_reader(log, read_across_frames=False).read(LONGEST_HEADER)
    except zstandard.ZstdError:
        return b""
