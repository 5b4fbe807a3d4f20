"""Warnings, refusals and errors, as lines for stderr."""

from collections.abc import Sequence
from itertools import groupby

from dsh_gc.base.errors import Error
from dsh_gc.base.problems import Problem
from dsh_gc.report.display import Display, Lines


def warning_lines(warnings: Sequence[Problem], display: Display) -> Lines:
    return display.some([f"Warning: {_line(problem, display)}" for problem in warnings], 3)


def refusal_lines(refusals: Sequence[Problem], display: Display) -> Lines:
    """For a command that only looks, and so has a result all the same."""
    headline = "Some references may be out of sight, so dsh-gc will remove nothing."
    return ["", headline, *_by_cause(refusals, display)]


def error_lines(error: Error, refusals: Sequence[Problem], display: Display) -> Lines:
    text = " ".join(map(display.sentence, (error.message, *error.postscripts)))
    return [text, *_by_cause(refusals, display)]


def _by_cause(refusals: Sequence[Problem], display: Display) -> Lines:
    lines = []
    for _, same_cause in groupby(sorted(refusals), key=lambda problem: problem.cause):
        problems = list(same_cause)
        lines += display.some([f"  {_line(problem, display)}" for problem in problems], 4)
        if way_forward := problems[0].way_forward:
            lines.append(display.sentence(way_forward))
    return lines


def _line(problem: Problem, display: Display) -> str:
    return f"{display.place(problem.path)} {display.sentence(problem.message)}."
