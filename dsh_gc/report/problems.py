"""Warnings, refusals and errors, as lines for stderr."""

from collections.abc import Sequence
from itertools import groupby

from dsh_gc.base.problems import Problem
from dsh_gc.report.display import Display, Lines


def warning_lines(warnings: Sequence[Problem], display: Display) -> Lines:
    return display.some([f"Warning: {_sentence(problem, display)}" for problem in warnings], 3)


def refusal_lines(headline: str, refusals: Sequence[Problem], display: Display) -> Lines:
    lines = [display.text(headline)]
    for _, same_cause in groupby(sorted(refusals), key=lambda problem: problem.cause):
        problems = list(same_cause)
        lines += display.some([f"  {_sentence(problem, display)}" for problem in problems], 4)
        lines.append(problems[0].remedy or "")
    return lines


def _sentence(problem: Problem, display: Display) -> str:
    return f"{display.place(problem.path)} {display.text(problem.detail)}."
