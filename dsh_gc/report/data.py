"""The pieces that every command's JSON is made of."""

import json
from collections.abc import Iterable
from typing import Any

from dsh_gc.base import outputs
from dsh_gc.base.errors import Error
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import Problem
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.host import Running
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Holder, Session
from dsh_gc.model.home.references import Attached
from dsh_gc.model.home.subjects import Subjects
from dsh_gc.model.secrets import Secret, masked
from dsh_gc.report.times import rfc3339

SCHEMA = 1

Json = dict[str, Any]


def document(command: str, body: Json, code: int) -> str:
    """ASCII only, so that no console can garble it."""
    head = outputs.GENERATOR | {"schema": SCHEMA, "command": command, "exit_code": code}
    return json.dumps(head | body | {key: body.get(key, []) for key in ("warnings", "refusals")})


def plain_data(body: Json) -> Json:
    """Only of the types that JSON has, so that none of ours becomes public."""
    return dict(json.loads(json.dumps(body)))


def with_problems(
    body: Json, warnings: Iterable[Problem], refusals: Iterable[Problem], subjects: Subjects
) -> Json:
    problems = {"warnings": map(_problem, warnings), "refusals": map(_problem, refusals)}
    return with_sessions(body | problems, subjects)


def with_sessions(body: Json, subjects: Subjects) -> Json:
    """Whatever is said of a path also names the session that it belongs to."""
    return body | {
        key: [one | {"session": subject(one.get("path", ""), subjects)} for one in body[key]]
        for key in body.keys() & {"warnings", "refusals", "failures", "spared", "unopenable"}
    }


def _problem(found: Problem) -> Json:
    return {
        "cause": found.cause,
        "path": plain(found.path),
        "detail": found.detail,
        "remedy": found.remedy,
        "code": found.code,
        "doubt": found.doubt,
    }


def subject(path: str, subjects: Subjects) -> Json | None:
    """The session in whose folder this is."""
    if not (session := subjects.at(path)):
        return None
    parents = [{"id": one.id, "title": one.title} for one in subjects.parents(session)]
    return {"id": session.id, "title": session.title, "parents": parents}


def error(failure: Error) -> Json:
    return {"error": str(failure), "code": failure.code}


def reason(message: Message) -> Json:
    return {"reason": message.text(), "code": message.code}


def _running(running: Running) -> Json:
    evidence = running.evidence
    return {
        "evidence": evidence.text(),
        "since": rfc3339(running.since),
        "code": evidence.code,
    }


def scanned(mark: Mark) -> Json:
    running = mark.survey.running
    return {
        "home": plain(mark.survey.settings.home),
        "dsh_running": running and _running(running),
    }


def holder(node: Holder) -> Json:
    if not isinstance(node, Session):
        return {"kind": node.kind, "path": plain(node.file.path)}
    return {
        "kind": node.kind,
        "path": plain(node.path),
        "id": node.id,
        "title": node.title,
        "subagent": node.is_subagent,
        "parent": node.parent,
        "listed": node.listed,
        "trash_run": node.run,
    }


def session_state(session: Session) -> str:
    return "in_trash" if session.run else "listed" if session.listed else "in_bin"


def reference(node: Holder, attached: Attached) -> Json:
    return {"digest": attached.digest, "name": attached.name or None, "holder": holder(node)}


def conversation(conversation: Conversation) -> Json:
    return {
        "id": conversation.head.id,
        "title": conversation.head.title,
        "project": conversation.head.project,
        "last_activity": rfc3339(conversation.last_event),
        "subagents": [
            session.id for session in conversation.sessions if session.id != conversation.head.id
        ],
    }


def saved_json(mark: Mark, path: str) -> Json:
    return scanned(mark) | {"path": path}


def masked_json(value: Any, secret: Secret, key: str = "") -> Any:
    """Ids and paths stay whole, since programs act on them."""
    if isinstance(value, dict):
        return {name: masked_json(inner, secret, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [masked_json(inner, secret) for inner in value]
    return masked(value, secret) if isinstance(value, str) and key in ("title", "name") else value
