"""The commands as functions. Each returns what the command prints with `--json`."""

from collections.abc import Mapping, Sequence
from typing import Any

from dsh_gc.api import checking, importing, marking, questions, redacting, shrinking, tidying
from dsh_gc.base.errors import UsageError, os_errors
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.base.problems import Problem
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.subjects import Subjects
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.secrets import Secret
from dsh_gc.model.settings import Arriving, Options, Redact, Selectors, Shrink
from dsh_gc.model.watcher import Watcher
from dsh_gc.report import data
from dsh_gc.report.changing.imports import import_json
from dsh_gc.report.changing.redactions import redaction_json
from dsh_gc.report.changing.shrinks import shrink_json
from dsh_gc.report.changing.tidies import tidy_json
from dsh_gc.report.data import Json
from dsh_gc.report.looking.checks import check_json
from dsh_gc.report.looking.listing import list_json
from dsh_gc.report.looking.usages import usage_json

Home = PathLike | None


@os_errors()
def list_conversations(
    home: Home = None,
    options: Options | None = None,
    *,
    watcher: Watcher | None = None,
    **selectors: Any,
) -> Json:
    wanted = Selectors(**selectors)
    mark = _mark(home, options, wanted, watcher)
    found = questions.conversations(mark, wanted, watcher=watcher)
    return _answer(list_json(found), mark, found.warnings, found.refusals, wanted.secret)


@os_errors()
def usage(
    home: Home = None,
    options: Options | None = None,
    *,
    by_project: bool = False,
    watcher: Watcher | None = None,
) -> Json:
    mark = marking.mark(home, options, watcher=watcher)
    body = usage_json(questions.usage(mark, by_project=by_project))
    return _answer(body, mark, mark.warnings, mark.refusals)


@os_errors()
def check(
    home: Home = None,
    options: Options | None = None,
    *,
    read_data: bool = False,
    watcher: Watcher | None = None,
) -> Json:
    found = checking.check(home, options, read_data=read_data, watcher=watcher)
    mark, body = found.mark, check_json(found)
    return _answer(body, mark, [*mark.warnings, *found.warnings], mark.refusals)


@os_errors()
def tidy(
    home: Home = None,
    options: Options | None = None,
    *,
    apply: bool = False,
    plan_id: str | None = None,
    watcher: Watcher | None = None,
) -> Json:
    receipt = None
    if apply:
        result, receipt = tidying.apply(home, options, plan_id=plan_id, watcher=watcher)
    else:
        result = tidying.plan(home, options, watcher=watcher)
    return _planned(tidy_json(result, receipt), result.plan, receipt)


@os_errors()
def shrink(
    home: Home = None,
    options: Options | None = None,
    *,
    all: bool = False,
    apply: bool = False,
    plan_id: str | None = None,
    watcher: Watcher | None = None,
    **selectors: Any,
) -> Json:
    wanted, receipt = Shrink(**selectors), None
    if not all:
        wanted.require_one()
    if apply:
        result, receipt = shrinking.apply(home, wanted, options, plan_id=plan_id, watcher=watcher)
    else:
        result = shrinking.plan(_mark(home, options, wanted, watcher), wanted, watcher=watcher)
    return _planned(shrink_json(result, receipt), result.plan, receipt, wanted.secret)


@os_errors()
def redact(
    home: Home = None,
    options: Options | None = None,
    *,
    apply: bool = False,
    plan_id: str | None = None,
    watcher: Watcher | None = None,
    **selectors: Any,
) -> Json:
    wanted, receipt = Redact(**selectors), None
    if not apply:
        result = redacting.plan(_mark(home, options, wanted, watcher), wanted, watcher=watcher)
    elif plan_id:
        result, receipt = redacting.apply(home, wanted, options, plan_id=plan_id, watcher=watcher)
    else:
        raise UsageError(Message("plan_needed"))
    return _planned(redaction_json(result, receipt), result.plan, receipt, result.secret)


@os_errors()
def import_archive(
    path: PathLike,
    home: Home = None,
    options: Options | None = None,
    *,
    maps: Mapping[str, str] | None = None,
    apply: bool = False,
    plan_id: str | None = None,
    watcher: Watcher | None = None,
    **selectors: Any,
) -> Json:
    pairs = [(old, str(new)) for old, new in (maps or {}).items()]
    wanted, receipt = Arriving(maps=pairs, **selectors), None
    if apply:
        result, receipt = importing.apply(
            home, path, wanted, options, plan_id=plan_id, watcher=watcher
        )
    else:
        mark = _mark(home, options, wanted, watcher)
        result = importing.plan(mark, path, wanted, watcher=watcher)
    body, clashes = import_json(result, receipt), () if receipt else result.clashes
    return _planned(body, result.plan, receipt, wanted.secret, clashes)


def _mark(home: Home, options: Options | None, wanted: Selectors, watcher: Watcher | None) -> Mark:
    return marking.mark_for_text(home, options, wanted.secret, watcher or Watcher())


def _planned(
    body: Json,
    plan: Plan,
    receipt: Receipt | None,
    secret: Secret | None = None,
    more: Sequence[Problem] = (),
) -> Json:
    warnings = receipt.warnings if receipt else plan.warnings
    return _answer(body, plan.mark, [*warnings, *more], plan.refusals, secret)


def _answer(
    body: Json,
    mark: Mark,
    warnings: Sequence[Problem],
    refusals: Sequence[Problem],
    secret: Secret | None = None,
) -> Json:
    subjects = Subjects()
    subjects.learn(mark.survey.sessions, mark.survey.trash)
    body = data.with_problems(body, warnings, refusals, subjects)
    return data.plain_data(data.masked_json(body, secret) if secret else body)
