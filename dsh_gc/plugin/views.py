"""The plugin's answers."""

from collections.abc import Iterable
from itertools import islice

from dsh_gc.base.errors import Error, RefusedError
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import Problem
from dsh_gc.base.version import __version__
from dsh_gc.model.answers.archives import ExportResult
from dsh_gc.model.answers.check import Check
from dsh_gc.model.answers.hits import TextSearch
from dsh_gc.model.answers.listing import ConversationList, Listed
from dsh_gc.model.answers.usage import Usage
from dsh_gc.model.answers.window import Overview, Status
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Holder, Session
from dsh_gc.model.runs.plan import Skipped
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.report import data
from dsh_gc.report.changing.trashes import run_json
from dsh_gc.report.data import Json
from dsh_gc.report.language import Language
from dsh_gc.report.looking.searches import hit_json
from dsh_gc.report.times import rfc3339

MOST = 100  # of a list that is only read, and can be as long as the store
_FOR_A_MODEL = 20
_OF_A_CHECK = ("broken", "unopenable", "lost_projects")


def message(said: Message) -> Json:
    """`words` are for the window. `text` is the command line's English, which a model reads."""
    words = {language: said.text(language, in_window=True) for language in Language}
    return {"code": said.code, "words": words, "text": said.text()}


def problems(found: Iterable[Problem]) -> list[Json]:
    return [
        _about(one.path, one.message)
        | {"cause": one.cause, "lets_sessions_go": one.lets_sessions_go}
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
    }


def status(found: Status) -> Json:
    return {
        "version": __version__,
        "home": plain(found.home),
        "lacks": found.lacks,
        "off": found.off,
        "other_dsh": found.other_dsh and message(found.other_dsh.evidence),
        "interrupted": found.interrupted,
    }


def overview(found: Overview) -> Json:
    mark, survey = found.usage.mark, found.usage.mark.survey
    return _space(found.usage) | {
        "conversations": _rows(mark, found.conversations.rows),
        "trash": [run_json(run, survey.trash, survey.sessions) for run in survey.trash.runs][::-1],
        **{key: value for key, value in check(found.check).items() if key in _OF_A_CHECK},
        "warnings": problems(found.conversations.warnings),
        "refusals": problems(mark.refusals),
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
            {"path": plain(one.path), "text": one.detail} for one in mark.refusals[:_FOR_A_MODEL]
        ],
    }


def search(found: ConversationList) -> Json:
    """With the first place at which each conversation has the text."""
    hits, elsewhere, gaps, kinds = found.search or TextSearch({}, (), {})
    return {
        "ids": [row.conversation.head.id for row in found.rows],
        "hits": [hit_json(hits[row.conversation][0], row.conversation) for row in found.rows],
        "elsewhere": [hit_json(hit) for hit in elsewhere[:MOST]],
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
                "name": reference.name or reference.digest[:12],
                "fault": fault,
                "repairable": reference.digest in found.recoverable,
            }
        )
    return {
        "broken": [named(holder) | {"faults": faults} for holder, faults in broken.items()],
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
