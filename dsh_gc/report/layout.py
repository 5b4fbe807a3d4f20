"""Lines for a terminal, measured in cells so that Chinese lines up."""

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size

from dsh_gc.report.language import labelled

Lines = list[str]
WIDTH = 80
# Before a space, or after a Chinese clause. So no path is broken that has neither.
_BREAK = re.compile("(?<!dsh-gc)(?= )|(?<=[，。；：、？])(?![）”])")


def clipped(text: str, width: int) -> str:
    return set_cell_size(text, width - 3).rstrip() + "..." if cell_len(text) > width else text


def table(
    rows: Iterable[Sequence[str]],
    right: Sequence[int] = (),
    cut: Sequence[int] = (),
    width: int = WIDTH,
) -> Lines:
    """`right` names the columns of numbers, and `cut` those that give way if it is too wide."""
    rows = list(rows)
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    while rows and cut and sum(widths) + 2 * len(widths) > width:
        if widths[widest := max(cut, key=widths.__getitem__)] <= 8:
            break
        widths[widest] -= 1

    def padded(column: int, cell: str) -> str:
        cell = clipped(cell, widths[column])
        padding = " " * (widths[column] - cell_len(cell))
        return padding + cell if column in right else cell + padding

    return ["  " + "  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows]


def wrapped(text: str, indent: str = "", width: int = WIDTH) -> Lines:
    lines: Lines = []
    for piece in _BREAK.split(text):
        if lines and (not piece or cell_len(lines[-1] + piece) <= width):
            lines[-1] += piece
        else:
            lines.append(indent + piece.removeprefix(" "))
    return lines


def annotated(row: str, note: str, command: str = "", indent: str = "      ") -> Lines:
    """On one line if that fits. A command is never broken, so that it can be pasted."""
    lead = labelled(note, "") if command else note
    note, gap = lead.rstrip(), lead[len(lead.rstrip()) :]
    is_beside = cell_len(line := f"{row}  {note}".rstrip()) <= WIDTH
    lines = [line] if is_beside else [row, *wrapped(note, indent)]
    if command and cell_len(line := lines[-1] + gap + command) <= WIDTH:
        lines[-1] = line
    elif command:
        lines.append(indent + command if cell_len(indent + command) <= WIDTH else command)
    return lines


def offered(text: str, command: str) -> Lines:
    if cell_len(line := labelled(text, command)) <= WIDTH:
        return [line]
    return [*wrapped(labelled(text, "").rstrip()), f"  {command}"]


def paragraphs(*blocks: Lines) -> Lines:
    return [line for block in blocks if block for line in ("", *block)][1:]
