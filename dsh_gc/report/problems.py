"""Warnings, refusals and errors, as lines for stderr."""

from collections.abc import Sequence
from itertools import groupby

from dsh_gc.base.errors import Error
from dsh_gc.base.problems import Problem, reason
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.runs.commands import Command
from dsh_gc.report.display import Display, ends_in_a_command
from dsh_gc.report.language import labelled, said_of, tr
from dsh_gc.report.layout import Lines, offered, wrapped


def warning_lines(warnings: Sequence[Problem], display: Display) -> Lines:
    """None that can be trusted is left out: a standing --trust-roots must not hide a new one."""
    lines = display.some([_warning(one, display) for one in warnings if not one.doubt], 3)
    for problem in warnings:
        if way_forward := problem.doubt and problem.way_forward:
            lines += [_warning(problem, display), f"  {display.sentence(way_forward)}"]
    if any(problem.code == "little_room" for problem in warnings):
        lines.append(room_line(display))
    return lines


def refusal_lines(refusals: Sequence[Problem], display: Display) -> Lines:
    """For a command that only looks, and so has a result all the same."""
    headline = tr("Some conversations may not have been read, so dsh-gc will remove nothing.")
    if all(one.lets_sessions_go for one in refusals):
        headline = tr(
            "A file could not be read in full, so no attachment or tool output will be removed."
        )
    return ["", headline, *_by_cause(refusals, display)]


def error_lines(error: Error, refusals: Sequence[Problem], display: Display) -> Lines:
    text = " ".join(map(display.sentence, (error.message, *error.postscripts)))
    if error.code == "disk_full":
        return [text, room_line(display)]
    if error.code in ("dsh_running", "session_open"):
        return [text, *window_lines(display)]
    return [text, *_by_cause(refusals, display)]


def window_lines(display: Display) -> Lines:
    """The way on for what cannot be done from a terminal while DSH runs."""
    if display.has_plugin:
        return wrapped(
            tr("Or use Settings, Storage in DSH's own window, where it can also tidy by itself.")
        )
    install = display.command("plugin install", scans=False)
    return offered(tr("To do it in DSH's own window, while it runs"), install)


def unprinted_lines(error: OSError, has_acted: bool, display: Display) -> Lines:
    why = display.sentence(reason(error))
    if has_acted:
        text = tr("The {command} has been carried out, but its report was not printed: {why}.")
        return [text.format(command=display.name, why=why)]
    if isinstance(error, BrokenPipeError):
        return []
    return [tr("The result was not printed: {why}.", why=why)]


def room_line(display: Display) -> str:
    return labelled(tr("To see the plan for deleting at once"), display.again("--keep", "0"))


def _by_cause(refusals: Sequence[Problem], display: Display) -> Lines:
    lines = []
    others = sorted((one for one in refusals if not one.doubt), key=lambda one: one.remedy or "")
    for _, same_remedy in groupby(others, key=lambda problem: problem.remedy):
        problems = list(same_remedy)
        lines += display.some([f"  {problem_line(problem, display)}" for problem in problems], 4)
        if way_forward := problems[0].way_forward:
            lines.append(display.sentence(way_forward))
    if unverified := [problem for problem in refusals if problem.doubt]:
        flags = (word for problem in unverified for word in ("--trust", problem.doubt or ""))
        lines += [
            *(f"  {problem_line(problem, display)}" for problem in unverified),
            tr(
                "If sessions are kept anywhere else, add --root PATH for each place. Then accept\n"
                "just these warnings (--trust-roots would accept future ones too): {command}",
                command=display.again(*flags),
            ),
        ]
    return lines


def _warning(problem: Problem, display: Display) -> str:
    return labelled(tr("Warning"), problem_line(problem, display))


def problem_line(problem: Problem, display: Display) -> str:
    line = said_of(display.subject(problem.path), display.sentence(problem.message))
    # A full stop would be pasted with a command.
    return line if ends_in_a_command(problem.message) else tr("{sentence}.", sentence=line)


def interrupted_lines(mark: Mark, display: Display) -> Lines:
    """For a view from which a conversation may be missing meanwhile."""
    if Command.REDACT in mark.survey.trash.interrupted:
        return [tr("A redaction is under way or was interrupted. If it has ended, repeat it.")]
    if mark.survey.trash.interrupted.isdisjoint({Command.MOVE, Command.PURGE, Command.TIDY}):
        return []
    text = tr(
        "A run is under way or was interrupted, so a conversation may be missing. To put it back"
    )
    return offered(text, display.command("undo", scans=False))
