"""The plugin's answers."""

import base64
from collections.abc import Iterable, Sequence
from itertools import islice

from dsh_gc.base.errors import Error, RefusedError
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import Problem
from dsh_gc.base.version import __version__
from dsh_gc.model.answers.archives import ExportResult
from dsh_gc.model.answers.check import Check
from dsh_gc.model.answers.hits import Hit, TextSearch
from dsh_gc.model.answers.listing import ConversationList, Listed
from dsh_gc.model.answers.tidying import Schedule
from dsh_gc.model.answers.usage import Gallery, Usage
from dsh_gc.model.answers.window import Glimpse, Overview, Status, Words
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Holder, Session
from dsh_gc.model.home.places import own_folder
from dsh_gc.model.home.survey import Survey
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.plan import Skipped
from dsh_gc.model.runs.receipt import PastRun, Receipt
from dsh_gc.model.runs.trash import TrashedRun
from dsh_gc.report import data
from dsh_gc.report.changing.tidies import policy_json
from dsh_gc.report.changing.trashes import run_json
from dsh_gc.report.data import Json
from dsh_gc.report.language import Language
from dsh_gc.report.looking.searches import hit_json
from dsh_gc.report.times import rfc3339

MOST = 100  # of a list that is only read, and can be as long as the store
_FOR_A_MODEL = 20
_OF_A_CHECK = ("broken", "unopenable", "lost_projects")


def message(said: Message) -> Json:
    """`words` are for the window and for a model. `text` is the command line's English."""
    words = {language: said.text(language, in_window=True) for language in Language}
    parameters = {name: _parameter(value) for name, value in said.parameters}
    facts = {"code": said.code, "parameters": parameters, "text": said.text()}
    return facts | {"words": words, "button": said.button}


def _parameter(value: object) -> object:
    if isinstance(value, Message):
        return message(value)
    return plain(value) if isinstance(value, str) else value


def problems(found: Iterable[Problem]) -> list[Json]:
    return [
        _about(one.path, one.message)
        | {"cause": one.cause, "lets_sessions_go": one.lets_sessions_go, "waiver": one.waiver}
        for one in islice(found, MOST)
    ]


def _about(path: str, said: Message) -> Json:
    return message(said) | {"path": plain(path)}


def error(failure: Error) -> Json:
    refusals = problems(failure.problems if isinstance(failure, RefusedError) else ())
    body = {"text": str(failure), "exit_code": failure.exit_code, "refusals": refusals}
    return message(failure.message) | body


def named(what: Holder | str) -> Json:
    if isinstance(what, Session):
        return {"kind": what.kind, "id": what.id, "title": what.title, "in_trash": bool(what.run)}
    if isinstance(what, str):
        return {"kind": "path", "path": plain(what)}
    return {"kind": what.kind, "path": plain(what.file.path)}


def skipped(found: Iterable[Skipped]) -> list[Json]:
    return [named(what) | {"reason": message(why)} for what, why in islice(found, MOST)]


def conversation(mark: Mark, conversation: Conversation, frees: int) -> Json:
    tags, live = mark.survey.tags, mark.survey.live
    subagents = [named(one) for one in conversation.sessions if one.id != conversation.head.id]
    return data.conversation(conversation) | {
        "subagents": subagents,
        "frees": frees,
        "archived": conversation.head.id in tags.archived,
        "pinned": not tags.pinned.isdisjoint(conversation.ids),
        "scheduled": not tags.scheduled.isdisjoint(conversation.ids),
        "running": bool(live and not live.busy.isdisjoint(conversation.ids)),
        "damaged": any(one.log_findings.is_damaged for one in conversation.sessions),
    }


def status(found: Status) -> Json:
    return {
        "version": __version__,
        "home": plain(found.home),
        "folder": plain(own_folder(found.home)),
        "program": found.program,
        "lacks": found.lacks,
        "off": found.off,
        "other_dsh": found.other_dsh and message(found.other_dsh.evidence),
        "interrupted": found.interrupted,
    }


def overview(found: Overview) -> Json:
    mark, survey = found.usage.mark, found.usage.mark.survey
    return _space(found.usage) | {
        "conversations": _rows(mark, found.conversations.rows),
        "free": found.free,
        "policy": policy_json(survey.settings.policy),
        "schedule": schedule(found.schedule),
        "trash": [_run(run, survey) for run in reversed(survey.trash.runs)],
        **{key: value for key, value in check(found.check).items() if key in _OF_A_CHECK},
        "warnings": problems(found.conversations.warnings),
        "refusals": problems(mark.refusals),
    }


def schedule(found: Schedule) -> Json:
    last, untold = found.last, found.untold
    news = _tidied(untold) | {"runs": [one.run for one in untold], "undo": found.undoable}
    return {
        "due": None if found.due is None else found.due // 10**6 + 1,  # as JavaScript counts
        "is_held_up": found.is_held_up,
        "last": last and _tidied([last]) | {"run": last.run, "time": rfc3339(last.time)},
        "news": news if untold else None,
    }


def _tidied(runs: Sequence[PastRun]) -> Json:
    return {
        "deleted": sum(one.purged for one in runs),
        "shrunk": sum(one.rewritten for one in runs),
        "trashed": sum(one.trashed_bytes for one in runs),
        "freed": sum(one.freed_bytes for one in runs),
    }


def _run(run: TrashedRun, survey: Survey) -> Json:
    journal, trash = run.journal, survey.trash
    sizes = {item.path: item.frees for item in run.items}
    own = {one.id: sum(sizes.get(path, 0) for path in one.paths) for one in journal.conversations}
    deleted = [
        data.conversation(trash.conversation(head)) | {"frees": own.get(head.id, 0)}
        for head in trash.heads(journal.run)
    ]
    more = {"is_deletion": run.is_deletion, "deleted": deleted}
    return run_json(run, trash, survey.sessions) | more


def glimpse(found: Glimpse) -> Json:
    def said(some: Iterable[Words]) -> list[Json]:
        return [one._asdict() | {"time": rfc3339(one.time)} for one in some]

    return gallery(found.pictures) | {
        "project": found.session.project,
        "first": said(found.first),
        "between": found.between,
        "last": said(found.last),
    }


def gallery(found: Gallery) -> Json:
    return {
        "images": found.total,
        "thumbnails": [
            {"bytes": image.file.size, "webp": webp and base64.b64encode(webp).decode()}
            for image, webp in found.largest
        ],
    }


def report(found: Overview) -> Json:
    """Short, since a model pays for every word."""
    mark, rows = found.usage.mark, found.conversations.rows
    largest = _rows(mark, sorted(rows, key=lambda row: -row.frees)[:_FOR_A_MODEL])
    return _space(found.usage) | {
        "conversations": len(rows),
        "largest": [row | {"subagents": len(row["subagents"])} for row in largest],
        "broken_conversations": len(check(found.check)["broken"]),
        "unopenable_logs": len(found.check.unopenable),
        "refusals": [
            {"path": plain(one.path), "text": one.message.text(in_window=True)}
            for one in mark.refusals[:_FOR_A_MODEL]
        ],
    }


def search(found: ConversationList) -> Json:
    """With the first place at which each conversation, or each other file, has the text."""
    hits, outside, gaps, kinds = found.search or TextSearch({}, (), {})
    firsts: dict[object, Hit] = {}
    for hit in outside:
        firsts.setdefault(hit.place.session or hit.place.path, hit)
    return {
        "ids": [row.conversation.head.id for row in found.rows],
        "hits": [hit_json(hits[row.conversation][0], row.conversation) for row in found.rows],
        "elsewhere": [hit_json(hit) for hit in islice(firsts.values(), MOST)],
        "not_searched": dict(gaps),
        "looked_for": kinds,
        "warnings": problems(found.warnings),
    }


def _rows(mark: Mark, rows: Iterable[Listed]) -> list[Json]:
    return [conversation(mark, row.conversation, row.frees) for row in rows]


def _space(usage: Usage) -> Json:
    return {
        "home": plain(usage.mark.survey.settings.home),
        "bytes": usage.space.total,
        "outside_bytes": usage.space.outside,
        "parts": usage.space.parts,
        "steps": [
            {"step": step.action, "bytes": step.bytes, "conversations": len(step.conversations)}
            | ({"id": step.conversations[0].id} if len(step.conversations) == 1 else {})
            for step in usage.steps
        ],
    }


def check(found: Check) -> Json:
    broken: dict[Holder, list[Json]] = {}
    for holder, reference, fault in found.damage:
        broken.setdefault(holder, []).append(
            {
                "kind": Kind.FILE if reference.is_image is False else Kind.IMAGE,
                "name": reference.name,
                "fault": fault,
                "repairable": reference.digest in found.recoverable,
            }
        )
    stuck = {one.holder for one in found.damage if one.stops_turns}
    return {
        "broken": [
            named(holder) | {"faults": faults, "is_stuck": holder in stuck}
            for holder, faults in broken.items()
        ],
        "unopenable": [
            _about(one.path, one.why) | {"has_remedy": one.is_faulty}
            for one in found.unopenable[:MOST]
        ],
        "lost_projects": [
            {"folder": folder, "likely": likely, "conversations": list(map(named, heads))}
            for folder, heads, likely in found.lost_projects[:MOST]
        ],
        "repaired": len(found.repaired),
        "failures": [{"path": name} | message(why) for name, why in found.failures[:MOST]],
        "warnings": problems(found.warnings),
    }


def receipt(done: Receipt) -> Json:
    return {
        "run": done.run,
        "deleted": done.purged_conversations,
        "freed": done.freed_bytes,
        "trashed": done.trashed_bytes,
        "until": rfc3339(done.keep_until),
        "added_files": len(done.added),
        "restored_sessions": len(done.restored),
        "undone_runs": done.undone_runs,
        "expired_runs": done.expired_runs,
        "skipped": skipped(done.plan.notes.skipped if done.plan else ()),
        "failures": [_about(one.path, one.message) for one in done.failures[:MOST]],
    }


def export(done: ExportResult) -> Json:
    return {
        "conversations": len(done.conversations),
        "bytes": done.exported.size if done.exported else 0,
        "is_complete": done.is_complete,
        "skipped": skipped(done.skipped),
        "warnings": problems(done.warnings),
    }
