"""A plan, as JSON."""

from collections.abc import Sequence

from dsh_gc.base.paths import plain
from dsh_gc.model.home.mark import Verdict
from dsh_gc.model.home.names import FileNames
from dsh_gc.model.home.nodes import Root, Session, Stored
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan, Skipped
from dsh_gc.model.runs.steps import Delete, Move, Removal
from dsh_gc.model.runs.trash_steps import Erase
from dsh_gc.report import data
from dsh_gc.report.changing.trashes import run_json
from dsh_gc.report.data import Json
from dsh_gc.report.looking.searches import search_json
from dsh_gc.report.times import rfc3339


def plan_json(plan: Plan) -> Json:
    mark, moves = plan.mark, plan.of(Move)
    body = data.scanned(mark) | {
        "applied": False,
        "plan": plan.id,
        "frees": plan.frees,
        "keep_seconds": int(mark.survey.settings.keep.total_seconds()),
        "to_trash": [_removal(move) for move in moves if not plan.is_final(move)],
        "to_delete": list(map(_removal, [*plan.of(Delete), *filter(plan.is_final, moves)])),
        "to_expire": [
            run_json(one, mark.survey.trash, mark.survey.sessions) for one in plan.expiring
        ],
        "to_erase": [
            {
                "run": one.journal.run,
                "conversations": sorted(one.ids),
                "bytes": sum(i.frees for i in one.items),
            }
            for one in plan.of(Erase)
        ],
        "entries_to_remove": len(plan.entries),
        "to_put_back": [plain(trashed.item.path) for trashed in mark.wanted_back],
    }
    if plan.command == Command.SWEEP:
        young = mark.tallies[Verdict.YOUNG]._asdict()
        body["missing"] = [data.reference(*missing) for missing in mark.missing]
        body |= {"too_young": young, "too_young_until": rfc3339(mark.young_until)}
    return body | spared_json(plan) | purge_json(plan)


def purge_json(plan: Plan) -> Json:
    if plan.command != Command.PURGE:
        return {}
    names = FileNames(plan.mark)
    return {
        "conversations": [
            data.conversation(p.conversation) | {"frees": p.frees} for p in plan.notes.purged
        ],
        "kept": [
            _survivor(what, names)
            | data.reason(reason)
            | {"held_by": [data.holder(holder) for holder in holders]}
            for what, reason, holders in plan.notes.survivors
        ],
        "skipped": skipped_json(plan.notes.skipped),
        "already_purged": list(plan.notes.already_purged),
        "export": plan.export and plain(plan.export.path),
    } | search_json(plan.notes.search)


def spared_json(plan: Plan) -> Json:
    return {"spared": [_path(one.path) | data.reason(one.message) for one in plan.spared]}


def skipped_json(skipped: Sequence[Skipped]) -> list[Json]:
    return [
        (data.holder(what) if isinstance(what, Session) else _path(what)) | data.reason(reason)
        for what, reason in skipped
    ]


def _survivor(what: Stored | Root | str, names: FileNames) -> Json:
    if isinstance(what, str):
        return _path(what)
    if isinstance(what, Root):
        return data.holder(what)
    return {"kind": what.kind, "path": plain(what.file.path), "name": names.of(what)}


def _path(path: str) -> Json:
    return {"kind": "path", "path": plain(path)}


def _removal(removal: Removal) -> Json:
    return {"kind": removal.kind, "path": plain(removal.path), "frees": removal.frees}
