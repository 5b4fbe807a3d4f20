"""Warnings, refusals and errors, as lines for stderr."""

from collections.abc import Sequence
from itertools import groupby

from dsh_gc.errors import Problem
from dsh_gc.report.words import Lines, Words


def warning_lines(warnings: Sequence[Problem], words: Words) -> Lines:
    return words.some([f"Warning: {_sentence(problem, words)}" for problem in warnings], 3)


def refusal_lines(headline: str, refusals: Sequence[Problem], words: Words) -> Lines:
    lines = [words.text(headline)]
    for _, same_cause in groupby(sorted(refusals), key=lambda problem: problem.cause):
        problems = list(same_cause)
        lines += words.some([f"  {_sentence(problem, words)}" for problem in problems], 4)
        lines.append(problems[0].remedy or "")
    return lines


def _sentence(problem: Problem, words: Words) -> str:
    return f"{words.place(problem.path)} {words.text(problem.detail)}."
