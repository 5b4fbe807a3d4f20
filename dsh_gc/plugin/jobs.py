"""Each job of the plugin, as the command line's own steps with a running DSH for their host."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from dsh_gc.api import (
    checking,
    collecting,
    exporting,
    importing,
    moving,
    questions,
    recovering,
    redacting,
    shrinking,
    undoing,
    window,
)
from dsh_gc.model.settings import Arriving, Redact, Selectors, Shrink
from dsh_gc.plugin import plans, views
from dsh_gc.plugin.calls import SELECTORS, Call
from dsh_gc.report.data import Json, masked_json

_THUMBNAILS, _SAMPLES = 60, 2
_HOW_FAR = {"keep_turns": int, "drop_images": bool, "drop_files": bool}
_SECRET = {"containing": str, "secrets": bool}


def _status(call: Call) -> Json:
    return views.status(window.status(call.home, call.dsh, call.host))


def _overview(call: Call) -> Json:
    return views.overview(window.overview(call.mark(), call.host))


def _report(call: Call) -> Json:
    return views.report(window.overview(call.mark(), call.host))


def _search(call: Call) -> Json:
    wanted = Selectors(**call.secret)
    return views.search(questions.conversations(call.mark(), wanted, **call.how))


def _purge(call: Call) -> Json:
    purge, how = call.purge(), call.how
    options = window.options(call.home, for_good=call.flag("for_good") and not call.caller)
    if not call.flag("apply"):
        return plans.purge(collecting.plan(call.mark(options), purge, **how))
    receipt = collecting.apply(call.home, options, purge=purge, plan_id=call.approval, **how)
    return views.receipt(receipt)


def _sweep(call: Call) -> Json:
    switches = {name: call.flag(name) for name in ("young", "all_caches", "all_temp")}
    options = window.options(call.home, **switches)
    if not call.flag("apply"):
        plan = collecting.plan(call.mark(options), **call.how)
        return plans.sweep(plan, questions.gallery(plan.mark, _THUMBNAILS))
    return views.receipt(collecting.apply(call.home, options, plan_id=call.approval, **call.how))


def _empty(call: Call) -> Json:
    run, ids = call.request.get("run"), call.request.get("ids", ())
    if not call.flag("apply"):
        return plans.emptying(collecting.plan_empty_trash(call.mark(), run, ids))
    return views.receipt(
        collecting.empty_trash(call.home, run=run, sessions=ids, plan_id=call.approval, **call.how)
    )


def _undo(call: Call) -> Json:
    """Only by name: "the last run" may have become another tab's."""
    call.required("apply")
    run, ids = call.required("run"), call.request.get("ids", ())
    return views.receipt(undoing.undo(call.home, run, sessions=ids, **call.how))


def _recover(call: Call) -> Json:
    call.required("apply")
    return views.receipt(undoing.recover(call.home, host=call.host))


def _check(call: Call) -> Json:
    return views.check(checking.check(call.home, read_data=True, **call.how))


def _repair(call: Call) -> Json:
    call.required("apply")
    sources, read_data = [call.file] if call.file else [], call.flag("read_data")
    return views.check(checking.repair(call.home, read_data=read_data, sources=sources, **call.how))


def _revive(call: Call) -> Json:
    read_data = call.flag("read_data")
    if not call.flag("apply"):
        return plans.revival(checking.plan_revival(call.mark(), read_data=read_data))
    done = checking.revive(call.home, read_data=read_data, plan_id=call.approval, **call.how)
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
    done, receipt = importing.apply(call.home, call.path, wanted, plan_id=call.approval, **call.how)
    return views.receipt(receipt) | plans.arrived(done if receipt.done else done._replace(added=()))


def _move(call: Call) -> Json:
    wanted, to = Selectors(ids=call.required("ids")), call.required("to")
    if not call.flag("apply"):
        return plans.move(moving.plan(call.mark(), wanted, to, **call.how))
    return views.receipt(moving.apply(call.home, wanted, to, plan_id=call.approval, **call.how)[1])


def _shrink(call: Call) -> Json:
    ids = () if call.flag("all") else call.required("ids")
    switches = {name: call.request[name] for name in _HOW_FAR if name in call.request}
    wanted, options = Shrink(ids=ids, **switches), window.options(call.home)
    if not call.flag("apply"):
        planned = shrinking.plan(call.mark(options), wanted, **call.how)
        return plans.shrink(planned, shrinking.samples(planned, _SAMPLES))
    done, receipt = shrinking.apply(call.home, wanted, options, plan_id=call.approval, **call.how)
    return views.receipt(receipt) | {"shrunk": len(done.shrunk), "frees": done.plan.frees}


def _redact(call: Call) -> Json:
    wanted = Redact(**call.secret, only=call.request.get("only", ()))
    if not call.flag("apply"):
        answer = plans.redaction(done := redacting.plan(call.mark(), wanted, **call.how))
    else:
        done, receipt = redacting.apply(call.home, wanted, plan_id=call.approval, **call.how)
        answer = views.receipt(receipt) | plans.erased(done)
    return dict(masked_json(answer, done.secret or ""))


def _remedy(call: Call) -> Json:
    ids, sources = call.required("ids"), [call.file] if call.file else []
    if not call.flag("apply"):
        return plans.recovery(recovering.plan(call.mark(), ids=ids, sources=sources, **call.how))
    done, receipt = recovering.apply(
        call.home, ids=ids, sources=sources, plan_id=call.approval, **call.how
    )
    for one in done.remedies:  # its copy may have gone since the preview
        if one.obstacle:
            receipt.fail(one.session.log.path, one.obstacle)
    return views.receipt(receipt)


class Job(NamedTuple):
    run: Callable[[Call], Json]
    takes: Mapping[str, Any] = {}


_APPLIED = {"apply": bool, "plan": str}
JOBS = {
    "status": Job(_status),
    "overview": Job(_overview),
    "report": Job(_report),
    "search": Job(_search, _SECRET),
    "purge": Job(_purge, {**SELECTORS, "scope": str, "for_good": bool, **_APPLIED}),
    "sweep": Job(_sweep, {"young": bool, "all_caches": bool, "all_temp": bool, **_APPLIED}),
    "empty": Job(_empty, {"run": str, "ids": list[str], **_APPLIED}),
    "undo": Job(_undo, {"run": str, "ids": list[str], "apply": bool}),
    "recover": Job(_recover, {"apply": bool}),
    "check": Job(_check),
    "repair": Job(_repair, {"read_data": bool, "apply": bool}),
    "revive": Job(_revive, {"read_data": bool, **_APPLIED}),
    "export": Job(_export, {"ids": list[str]}),
    "import": Job(
        _import,
        {"except_ids": list[str], "folders": dict[str, str], "with_tasks": bool, **_APPLIED},
    ),
    "move": Job(_move, {"ids": list[str], "to": str, **_APPLIED}),
    "shrink": Job(_shrink, {"ids": list[str], "all": bool, **_HOW_FAR, **_APPLIED}),
    "redact": Job(_redact, {**_SECRET, "only": list[int], **_APPLIED}),
    "remedy": Job(_remedy, {"ids": list[str], **_APPLIED}),
}
