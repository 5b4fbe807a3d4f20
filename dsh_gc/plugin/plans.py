"""Previews, as the page shows them before it asks."""

import base64
from collections.abc import Iterable, Sequence

from dsh_gc.base.paths import plain
from dsh_gc.model.answers.archives import Import
from dsh_gc.model.answers.check import RevivalPlan
from dsh_gc.model.answers.hits import Place
from dsh_gc.model.answers.moves import MovePlan, RecoveryPlan
from dsh_gc.model.answers.redactions import RedactionPlan
from dsh_gc.model.answers.shrinks import ShrinkPlan
from dsh_gc.model.answers.tidying import TidyPlan
from dsh_gc.model.answers.usage import Gallery
from dsh_gc.model.archive import EntryKind, PackedConversation
from dsh_gc.model.home.mark import Verdict
from dsh_gc.model.home.names import FileNames
from dsh_gc.model.home.nodes import Stored
from dsh_gc.model.home.tasks import title_of
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.approval import Preview
from dsh_gc.model.runs.plan import Plan, Skipped, Survivor
from dsh_gc.model.runs.steps import Delete, Move
from dsh_gc.plugin import views
from dsh_gc.plugin.views import MOST, conversation, message, named, problems, skipped
from dsh_gc.report.changing.redactions import match_json
from dsh_gc.report.changing.shrinks import sizes_json
from dsh_gc.report.changing.tidies import size_json, taken_json
from dsh_gc.report.data import Json

_ID_LENGTH = 16


def _plan(plan: Plan) -> Json:
    totals = plan.totals([*plan.of(Move), *plan.of(Delete)])
    at_work = {one.id for one in plan.at_work}
    running = (one for one in plan.mark.survey.sessions if one.listed and one.id in at_work)
    reasons = [*(one.message for one in plan.spared), *(one.reason for one in plan.notes.survivors)]
    is_held_up = not plan.refusals and any(one.code == "damage_may_need_it" for one in reasons)
    damage = [one for one in plan.mark.refusals if one.is_damage] if is_held_up else []
    told = {one.path for one in damage}
    return {
        "plan": plan.id[:_ID_LENGTH],
        "extent": sorted(Preview.of(plan).extent),
        "is_empty": plan.is_empty and not plan.mark.wanted_back,
        "frees": plan.frees,
        "frees_at_once": plan.frees_at_once,
        "keep_seconds": int(plan.keep.total_seconds()),
        "goes": [{"kind": kind, **total._asdict()} for kind, total in totals.items()],
        "expiring": {"runs": len(plan.expiring), "bytes": plan.expiring_bytes},
        "running": list(map(named, running)),
        "damage": problems(damage),
        "spared": problems(plan.spared),
        "warnings": problems(one for one in plan.warnings if one.path not in told),
        "refusals": problems(plan.refusals),
    }


def purge(plan: Plan) -> Json:
    names = FileNames(plan.mark)
    written = (one for one in plan.of(Move) if one.kind == Kind.WRITTEN_FILE)
    return _plan(plan) | {
        "is_empty": not plan.notes.purged,
        "conversations": [
            conversation(plan.mark, one.conversation, one.frees) for one in plan.notes.purged
        ],
        "written": [{"path": plain(one.path), "bytes": one.frees} for one in written],
        "kept": [_survivor(one, names) for one in plan.notes.survivors[:MOST]],
        "more_kept": len(plan.notes.survivors[MOST:]),
        "skipped": skipped(plan.notes.skipped),
        "in_trash": [
            named(one) | {"run": one.run}
            for one in plan.mark.survey.trash.purged
            if plan.notes.already_purged.get(one.id) == one.run
        ],
    }


def _survivor(survivor: Survivor, names: FileNames) -> Json:
    what, reason, holders = survivor
    live_first = sorted(map(named, holders), key=lambda one: bool(one.get("in_trash")))
    why = {"reason": message(reason), "held_by": live_first[:3]}
    if isinstance(what, Stored):
        return {"kind": what.kind, "name": names.of(what)} | why
    return named(what) | why


def sweep(plan: Plan, gallery: Gallery) -> Json:
    return (
        _plan(plan)
        | views.gallery(gallery)
        | {
            "young": plan.mark.tallies[Verdict.YOUNG]._asdict(),
            "put_back": len(plan.mark.wanted_back),
        }
    )


def tidy(planned: TidyPlan, is_draft: bool) -> Json:
    """Rules can be saved whatever stops their run. But nothing is waived for one."""
    body, plan = _plan(planned.plan), planned.plan
    refusals = [one | {"waiver": None} for one in body["refusals"]]
    return body | {
        "is_empty": False,  # a run that finds nothing still shows that nothing is in the way
        "refusals": [] if is_draft else refusals,
        "standing": refusals if is_draft else [],
        "damage": [one | {"waiver": None} for one in body["damage"]],
        "conversations": taken_json(planned.taking),
        "is_held": bool(planned.taking.held),
        "needs_yes": planned.taking.needs_yes,
        "undone": [message(why) for _, why in plan.shortfalls],
        "garbage": planned.garbage._asdict(),
        "size": planned.taking.size and size_json(planned.taking.size),
        "export_to": plan.export and plain(planned.policy.export_to or ""),
    }


def emptying(plan: Plan) -> Json:
    trash = plan.mark.survey.trash
    going = plan.leaving_trash
    folders = {item.trashed for item in going}
    runs = (run.journal.run for run in trash.runs)
    heads = (head for run in runs for head in trash.heads(run) if head.path in folders)
    return _plan(plan) | {
        "conversations": [named(head) | {"run": head.run} for head in heads],
        "changes": sum(
            not run.is_deletion and run.can_be_undone(plan.mark.survey.sessions)
            for run in plan.expiring
        ),
        "files": sum(item.kind != Kind.SESSION for item in going) + len(plan.of(Move)),
    }


def revival(planned: RevivalPlan) -> Json:
    revivals = planned.revivals
    return _plan(planned.plan) | {
        "repairs": len(planned.repairs),
        "revived": [
            named(one.session) | {"images": len(one.dropped)} for one in revivals if one.append
        ],
        "skipped": [
            named(one.session) | {"reason": message(one.obstacle)}
            for one in revivals
            if one.obstacle
        ],
    }


def arrival(planned: Import) -> Json:
    """Every conversation of the archive has a row, since those that are left out can be ticked."""
    reasons = {one.id: message(why) for one, why in (*planned.faults, *planned.skipped)}
    return (
        _plan(planned.plan)
        | arrived(planned)
        | {
            "offered": [
                _packed(one) | {"reason": reasons.get(one.id)}
                for one in planned.archive.conversations
            ],
            "projects": [one._asdict() for one in planned.destinations],
            "tasks": [
                title_of(one.value) or one.key for one in (*planned.tasks, *planned.tasks_left_out)
            ],
            "bytes": planned.size,
            "warnings": in_archive(planned, problems([*planned.clashes, *planned.plan.warnings])),
        }
    )


def in_archive(planned: Import, said: Iterable[Json]) -> list[Json]:
    """The home does not know these sessions' titles yet."""
    by_id = {s.id: _packed(one) for one in planned.archive.conversations for s in one.sessions}
    return [one | {"session": by_id.get(one["parameters"].get("id"))} for one in said]


def arrived(done: Import) -> Json:
    stranded = {one.id for one in done.stranded}
    return {
        "conversations": [
            _packed(one) | {"continued": one.id in done.continued, "stranded": one.id in stranded}
            for one in done.added
        ],
        "tasks_left_out": [title_of(one.value) or one.key for one in done.tasks_left_out],
    }


def _packed(one: PackedConversation) -> Json:
    is_archived = any(e.kind is EntryKind.ARCHIVED and e.session == one.id for e in one.entries)
    about = {"title": one.title, "project": one.project, "archived": is_archived}
    return {"kind": Kind.SESSION, "id": one.id, **about}


def move(planned: MovePlan) -> Json:
    return _plan(planned.plan) | {
        "to": planned.project,
        "conversations": [named(one.head) for one in planned.moved],
        "skipped": skipped(planned.plan.notes.skipped),
    }


def shrink(planned: ShrinkPlan, samples: Sequence[tuple[int, bytes, bytes]]) -> Json:
    mark, largest = (
        planned.plan.mark,
        sorted(planned.shrunk, key=lambda one: one.after - one.before),
    )
    return _plan(planned.plan) | {
        "is_empty": not planned.shrunk,
        "keep_turns": planned.wanted.keep_turns,
        "conversations": [
            conversation(mark, one.conversation, one.before - one.after) | sizes_json(one)
            for one in largest
        ],
        "samples": [
            {
                "bytes": size,
                "before": _as_url(before),
                "after_bytes": len(after),
                "after": _as_url(after),
            }
            for size, before, after in samples
        ],
        "skipped": skipped(planned.plan.notes.skipped),
    }


def _as_url(picture: bytes) -> str:
    form = "webp" if picture.startswith(b"RIFF") else "jpeg"
    return f"data:image/{form};base64,{base64.b64encode(picture).decode()}"


def redaction(planned: RedactionPlan) -> Json:
    mark, deleted = planned.plan.mark, planned.plan.of(Delete)
    return (
        _plan(planned.plan)
        | erased(planned)
        | {
            "is_empty": planned.plan.is_empty,
            "matches": [
                match_json(one) | {"places": _distinct(map(_place, one.places))}
                for one in planned.matches
            ],
            "conversations": [conversation(mark, one, 0) for one in planned.conversations],
            "deleted_copies": sum(one.kind is Kind.SESSION_FILE for one in deleted),
        }
    )


def erased(done: RedactionPlan) -> Json:
    return {
        "remains": [_place(place) | {"reason": message(why)} for place, why in done.remnants],
        "project_files": list(map(plain, done.written)),
        "not_searched": dict(done.search.gaps) if done.search else {},
    }


def _place(place: Place) -> Json:
    if place.name:
        return {"kind": place.kind, "name": place.name}
    return named(place.session or place.path)


def _distinct(items: Iterable[Json]) -> list[Json]:
    return list({repr(one): one for one in items}.values())[:MOST]


def recovery(planned: RecoveryPlan) -> Json:
    left = [Skipped(one.session, one.obstacle) for one in planned.remedies if one.obstacle]
    return _plan(planned.plan) | {
        "remedies": [
            named(one.session)
            | {"is_copy": bool(one.copy), "turns": one.turns, "lost_turns": one.lost_turns}
            | {"may_lack_more": one.may_lack_more}
            for one in planned.remedies
            if one.steps
        ],
        "skipped": skipped([*left, *(Skipped(one.session, one.why) for one in planned.others)]),
    }
