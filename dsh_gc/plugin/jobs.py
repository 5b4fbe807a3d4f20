"""Each job of the plugin, as the command line's own steps with a running DSH for their host."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from dsh_gc.api import (
    checking,
    collecting,
    engine,
    exporting,
    importing,
    moving,
    questions,
    recovering,
    redacting,
    shrinking,
    tidying,
    undoing,
    window,
)
from dsh_gc.model.answers.window import Suspects
from dsh_gc.model.settings import Arriving, Redact, Selectors, Shrink
from dsh_gc.plugin import plans, views
from dsh_gc.plugin.calls import SELECTORS, SWITCHES, Call
from dsh_gc.report.data import Json, masked_json

_THUMBNAILS, _SAMPLES = 60, 2
_HOW_FAR = {"keep_turns": int, "drop_images": bool, "drop_files": bool}
_SECRET = {"containing": str, "secrets": bool}


def _prepare(call: Call) -> Json:
    engine.prepare()
    return {}


def _status(call: Call) -> Json:
    return views.status(window.status(call.home, call.dsh, call.host))


def _overview(call: Call) -> Json:
    return views.overview(window.overview(call.mark(), call.host, call.suspects)) | {
        "read_data": any(call.suspects)
    }


def _report(call: Call) -> Json:
    return views.report(window.overview(call.mark(), call.host, call.suspects))


def _glimpse(call: Call) -> Json:
    id, run = call.required("id"), call.request.get("run")
    return views.glimpse(questions.glimpse(call.mark(), id, run))


def _search(call: Call) -> Json:
    wanted = Selectors(**call.secret)
    return views.search(questions.conversations(call.mark(), wanted, **call.how))


def _purge(call: Call) -> Json:
    purge, how = call.purge(), call.how
    if not call.flag("apply"):
        return plans.purge(collecting.plan(call.mark(), purge, **how))
    receipt = collecting.apply(call.home, call.options, purge=purge, plan_id=call.approval, **how)
    return views.receipt(receipt)


def _sweep(call: Call) -> Json:
    if not call.flag("apply"):
        plan = collecting.plan(call.mark(), **call.how)
        return plans.sweep(plan, questions.gallery(plan.mark, _THUMBNAILS))
    receipt = collecting.apply(call.home, call.options, plan_id=call.approval, **call.how)
    return views.receipt(receipt)


def _empty(call: Call) -> Json:
    run, ids = call.request.get("run"), call.request.get("ids", ())
    if not call.flag("apply"):
        return plans.emptying(collecting.plan_empty_trash(call.mark(), run, ids))
    receipt = collecting.empty_trash(
        call.home, call.options, run=run, sessions=ids, plan_id=call.approval, **call.how
    )
    return views.receipt(receipt)


def _undo(call: Call) -> Json:
    """Only by name: "the last run" may have become another tab's."""
    call.required("apply")
    run, ids = call.required("run"), call.request.get("ids", ())
    return views.receipt(undoing.undo(call.home, run, sessions=ids, **call.how))


def _recover(call: Call) -> Json:
    call.required("apply")
    return views.receipt(undoing.recover(call.home, host=call.host))


def _check(call: Call) -> Json:
    found = checking.check(call.home, read_data=True, **call.how)
    return views.check(found) | {"suspects": Suspects.of(found)}


def _repair(call: Call) -> Json:
    call.required("apply")
    sources, read_data = [call.file] if call.file else [], call.flag("read_data")
    return views.check(checking.repair(call.home, read_data=read_data, sources=sources, **call.how))


def _revive(call: Call) -> Json:
    read_data = call.flag("read_data")
    if not call.flag("apply"):
        return plans.revival(checking.plan_revival(call.mark(), read_data=read_data))
    done = checking.revive(
        call.home, call.options, read_data=read_data, plan_id=call.approval, **call.how
    )
    return views.receipt(done[1])


def _export(call: Call) -> Json:
    wanted = Selectors(ids=call.required("ids"))
    return views.export(exporting.export(call.mark(), wanted, call.path, **call.how))


def _import(call: Call) -> Json:
    request = call.request
    wanted = Arriving(
        except_ids=request.get("except_ids", ()),
        maps=[(old, new) for old, new in request.get("folders", {}).items() if new.strip()],
        with_tasks=call.flag("with_tasks"),
        profile=call.dsh.roots.profile if call.dsh.roots else None,
    )
    if not call.flag("apply"):
        return plans.arrival(importing.plan(call.mark(), call.path, wanted, **call.how))
    done, receipt = importing.apply(
        call.home, call.path, wanted, call.options, plan_id=call.approval, **call.how
    )
    answer = views.receipt(receipt)
    answer["failures"] = plans.in_archive(done, answer["failures"])
    return answer | plans.arrived(done if receipt.done else done._replace(added=()))


def _move(call: Call) -> Json:
    wanted, to = Selectors(ids=call.required("ids")), call.required("to")
    if not call.flag("apply"):
        return plans.move(moving.plan(call.mark(), wanted, to, **call.how))
    done = moving.apply(call.home, wanted, to, call.options, plan_id=call.approval, **call.how)
    return views.receipt(done[1])


def _shrink(call: Call) -> Json:
    ids = () if call.flag("all") else call.required("ids")
    switches = {name: call.request[name] for name in _HOW_FAR if name in call.request}
    wanted = Shrink(ids=ids, **switches)
    if not call.flag("apply"):
        planned = shrinking.plan(call.mark(), wanted, **call.how)
        return plans.shrink(planned, shrinking.samples(planned, _SAMPLES))
    done, receipt = shrinking.apply(
        call.home, wanted, call.options, plan_id=call.approval, **call.how
    )
    return views.receipt(receipt) | {"shrunk": len(done.shrunk), "frees": done.plan.frees}


def _redact(call: Call) -> Json:
    wanted = Redact(**call.secret, only=call.request.get("only", ()))
    if not call.flag("apply"):
        answer = plans.redaction(done := redacting.plan(call.mark(), wanted, **call.how))
    else:
        done, receipt = redacting.apply(
            call.home, wanted, call.options, plan_id=call.approval, **call.how
        )
        answer = views.receipt(receipt) | plans.erased(done)
    return dict(masked_json(answer, done.secret or ""))


def _remedy(call: Call) -> Json:
    ids, sources = call.required("ids"), [call.file] if call.file else []
    if not call.flag("apply"):
        return plans.recovery(recovering.plan(call.mark(), ids=ids, sources=sources, **call.how))
    done, receipt = recovering.apply(
        call.home, call.options, ids=ids, sources=sources, plan_id=call.approval, **call.how
    )
    for one in done.remedies:  # its copy may have gone since the preview
        if one.obstacle:
            receipt.fail(one.session.log.path, one.obstacle)
    return views.receipt(receipt)


def _tidy(call: Call) -> Json:
    draft = call.request.get("policy")
    if not call.flag("apply"):
        return plans.tidy(tidying.plan(call.home, draft=draft, **call.how), is_draft=bool(draft))
    _, receipt = tidying.apply(call.home, draft=draft, plan_id=call.approval, **call.how)
    return views.receipt(receipt) | {"shrunk": receipt.rewritten_conversations}


def _timer(call: Call) -> Json:
    call.required("apply")
    receipt = tidying.apply_if_due(call.home, **call.how)
    return {"run": receipt and receipt.run}


def _schedule(call: Call) -> Json:
    if told := call.request.get("told"):
        tidying.note_told(call.home, told)
    return {}  # it comes beside the answer, as after every job that changes the home


class Job(NamedTuple):
    run: Callable[[Call], Json]
    takes: Mapping[str, Any] = {}


_APPLIED = {"apply": bool, "plan": str, "waive": list[str]}
JOBS = {
    "prepare": Job(_prepare),
    "status": Job(_status),
    "overview": Job(_overview),
    "report": Job(_report),
    "glimpse": Job(_glimpse, {"id": str, "run": str}),
    "search": Job(_search, _SECRET),
    "purge": Job(_purge, {**SELECTORS, "scope": str, "for_good": bool, **_APPLIED}),
    "sweep": Job(_sweep, {**SWITCHES, **_APPLIED}),
    "empty": Job(_empty, {"run": str, "ids": list[str], **_APPLIED}),
    "undo": Job(_undo, {"run": str, "ids": list[str], "apply": bool}),
    "recover": Job(_recover, {"apply": bool}),
    "check": Job(_check),
    "repair": Job(_repair, {"read_data": bool, "apply": bool}),
    "revive": Job(_revive, {"read_data": bool, **_APPLIED}),
    "export": Job(_export, {"ids": list[str], "waive": list[str]}),
    "import": Job(
        _import,
        {"except_ids": list[str], "folders": dict[str, str], "with_tasks": bool, **_APPLIED},
    ),
    "move": Job(_move, {"ids": list[str], "to": str, **_APPLIED}),
    "shrink": Job(_shrink, {"ids": list[str], "all": bool, **_HOW_FAR, **_APPLIED}),
    "redact": Job(_redact, {**_SECRET, "only": list[int], **_APPLIED}),
    "tidy": Job(_tidy, {"policy": dict[str, str | bool], "apply": bool, "plan": str}),
    "timer": Job(_timer, {"apply": bool}),
    "schedule": Job(_schedule, {"told": list[str]}),
    "remedy": Job(_remedy, {"ids": list[str], **_APPLIED}),
}
