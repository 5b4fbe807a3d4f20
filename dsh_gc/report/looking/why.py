"""`why`, for a terminal and as JSON."""

from dsh_gc.base.files import format_size
from dsh_gc.base.paths import plain
from dsh_gc.model.answers.why import Answer, FileAnswer, Hold, SessionAnswer
from dsh_gc.model.home.graph import Edge
from dsh_gc.model.home.mark import Verdict
from dsh_gc.model.home.names import FileNames, id_of
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.runs.journal import Journal
from dsh_gc.report import data
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import aside, joined, labelled, later, tr
from dsh_gc.report.layout import Lines, paragraphs, table
from dsh_gc.report.looking.marks import young_until
from dsh_gc.report.nouns import count, kind_name, with_more
from dsh_gc.report.times import day, kept_until, rfc3339

_HOW = {
    Edge.ATTACHED: later("attached"),
    Edge.MENTIONED: later("mentioned"),
    Edge.SPILL: later("names it"),
    Edge.OWNS: later("its own output"),
}
_STATES = {
    Verdict.IN_USE: later("in use"),
    Verdict.MENTIONED: later("kept only by mentions"),
    Verdict.HELD_BY_TRASH: later("kept for a session in the trash"),
    Verdict.FOREIGN: later("unreferenced here, but it may be another home's"),
    Verdict.GARBAGE: later("garbage: nothing keeps it"),
}


def why_lines(answer: Answer, display: Display) -> Lines:
    query = display.text(answer.query)
    if not (answer.files or answer.sessions or answer.databases):
        return _no_match_lines(answer, display)
    note = tr("No attachment has the content of {query}. By its name:", query=query)
    if answer.is_picture:
        note = tr(
            "No attachment has the content of {query}, but DSH may have stored it resized. "
            "By its name:",
            query=query,
        )
    blocks = [_file_lines(one, answer, display) for one in answer.files]
    blocks += [_session_lines(one, answer, display) for one in answer.sessions]
    held = [
        tr(
            "Session {id} cannot be purged: the database {path} has it.",
            id=display.text(id),
            path=display.place(path),
        )
        for id, path in answer.databases.items()
    ]
    return paragraphs([note] * answer.only_by_name, *blocks, display.some(held))


def _no_match_lines(answer: Answer, display: Display) -> Lines:
    place, query = display.home_name, display.text(answer.query)
    lines = [
        tr(
            "Nothing in {home} or its trash is stored with the content or the name of {query}.",
            home=place,
            query=query,
        ),
        tr("Only attachments were compared, so a conversation may still have it."),
    ]
    if answer.is_picture:
        lines += [
            tr("DSH may have stored the picture resized, and a pasted one may have no name."),
            display.offer(tr("Look for its conversation by date or title"), "list"),
        ]
    return [*lines, display.offer(tr("To search what was said"), "list", "--containing", "-")]


def _file_lines(file: FileAnswer, answer: Answer, display: Display) -> Lines:
    node = file.node
    names = joined(display.text(name, 40) for name in file.names[:3])
    facts = joined([display.text(file.id), *([format_size(node.file.size)] if node else [])])
    kind = kind_name(node.kind if node else "attachment").capitalize()
    subject = f"{kind} {aside(names, facts) if names else facts}"
    chains = [[tr(_HOW[hold.how]), _chain(hold, answer, display)] for hold in file.holds]
    return [
        tr("{subject} is {state}", subject=subject, state=_state(file, answer)),
        *display.some(table(chains)),
        *_file_step(file, answer, display),
    ]


def _state(file: FileAnswer, answer: Answer) -> str:
    if file.trash:
        kept = kept_until(file.trash)
        return tr("in the trash {until}, from run {run}", until=kept, run=file.trash.run)
    if file.verdict == Verdict.YOUNG:
        return tr("unused, but too recent to sweep {until}", until=young_until(answer.mark))
    return tr(_STATES[file.verdict]) if file.verdict else tr("missing")


def _chain(hold: Hold, answer: Answer, display: Display) -> str:
    head = _conversation(hold, answer)
    steps = [head] if head and head is not hold.root else []
    return " > ".join(display.holder(step) for step in (*steps, hold.root, *hold.through))


def _conversation(hold: Hold, answer: Answer) -> Session | None:
    return answer.conversations.get(hold.root) if isinstance(hold.root, Session) else None


def _file_step(file: FileAnswer, answer: Answer, display: Display) -> Lines:
    if not file.node:
        return [display.offer(tr("Next"), "check")]
    if file.trash or file.verdict == Verdict.HELD_BY_TRASH:
        return [display.offer(tr("To delete the trash for good"), "trash empty")]
    if file.verdict in (Verdict.GARBAGE, Verdict.YOUNG):
        flags = ["--grace", "0"] * (file.verdict == Verdict.YOUNG)
        return [display.offer(tr("To remove it for good"), "sweep", *flags, "--keep", "0")]
    heads = [_conversation(hold, answer) for hold in file.holds]
    ids = sorted({display.id(head) for head in heads if head})
    lines = [tr("dsh-gc removes no bin, archive or plugin file: that is for you to do.")] * (
        None in heads
    )
    if 0 < len(ids) <= 8:
        command = display.command("purge", "--keep", "0", operands=ids)
        lines.append(
            labelled(tr("To delete it for good, with the conversations that use it"), command)
        )
    return lines


def _session_lines(session: SessionAnswer, answer: Answer, display: Display) -> Lines:
    conversation, head, names = (
        session.conversation,
        session.conversation.head,
        FileNames(answer.mark),
    )
    about = [
        tr("Project {project}", project=display.text(head.project or tr("unknown"))),
        tr("last active {day}", day=day(conversation.last_event)),
    ]
    rows = []
    for node, shared_with in session.holdings:
        sharing = tr("only here")
        if shared_with:
            others = with_more(display.holder(shared_with[0]), len(shared_with))
            sharing = tr("shared with {others}", others=others)
        name = display.text(names.of(node) or id_of(node), 28)
        rows.append([kind_name(node.kind), name, format_size(node.file.size), sharing])
    return [
        display.holder(head),
        joined([*about, count(conversation.subagents, "subagent")]),
        *(
            display.some(table(rows, right=(2,)), 15)
            or ["  " + tr("It has no attachments and no long tool output.")]
        ),
        *(_session_step(session, display) if conversation.ids.isdisjoint(answer.databases) else ()),
    ]


def _session_step(session: SessionAnswer, display: Display) -> Lines:
    head, journal = session.conversation.head, session.trash
    if journal:
        undo = display.command("undo", "--session", display.id(head), scans=False)
        text = tr("It was purged, and is in the trash {until}. To put it back")
        return [labelled(text.format(until=kept_until(journal)), undo)]
    if head.run:
        return [
            display.offer(tr("Its run has no journal. To recover it"), "trash list", scans=False)
        ]
    if not head.listed:
        return [tr("DSH does not list it, and dsh-gc does not remove it.")]
    command = display.command("purge", operands=[display.id(head)])
    return [labelled(tr("Purging it would free {size}", size=format_size(session.frees)), command)]


def why_json(answer: Answer) -> Json:
    names = FileNames(answer.mark)
    return data.scanned(answer.mark) | {
        "in_databases": [{"id": id, "path": plain(path)} for id, path in answer.databases.items()],
        "matched_only_by_name": answer.only_by_name and bool(answer.files),
        "files": [
            {
                "id": file.id,
                "kind": file.node and file.node.kind,
                "names": file.names,
                "path": file.node and plain(names.origin(file.node)),
                "bytes": file.node and file.node.file.size,
                "state": file.verdict or ("in_trash" if file.trash else "missing"),
                "trash": _trash(file.trash),
                "held_by": [_hold(hold, answer) for hold in file.holds],
            }
            for file in answer.files
        ],
        "sessions": [
            data.conversation(session.conversation)
            | {
                "state": data.session_state(session.conversation.head),
                "trash": _trash(session.trash),
                "frees": session.frees,
                "holds": [
                    {
                        "id": id_of(node),
                        "kind": node.kind,
                        "name": names.of(node),
                        "bytes": node.file.size,
                        "shared_with": [data.holder(root) for root in shared_with],
                    }
                    for node, shared_with in session.holdings
                ],
            }
            for session in answer.sessions
        ],
    }


def _trash(journal: Journal | None) -> Json | None:
    return {"run": journal.run, "until": rfc3339(journal.keep_until)} if journal else None


def _hold(hold: Hold, answer: Answer) -> Json:
    head = _conversation(hold, answer)
    return {
        "how": hold.how,
        "holder": data.holder(hold.root),
        "conversation": head and data.holder(head),
        "through": [plain(spill.file.path) for spill in hold.through],
    }
