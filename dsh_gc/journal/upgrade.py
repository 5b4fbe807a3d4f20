"""The rest of reading format 1, which does not say whose its items are. Only the graph can."""

from collections.abc import Iterator
from dataclasses import replace

from dsh_gc.base.paths import segments
from dsh_gc.mark.building import build_graph
from dsh_gc.mark.graph import reach, with_links
from dsh_gc.model.home.graph import STRONG, Graph
from dsh_gc.model.home.nodes import Root
from dsh_gc.model.home.survey import Survey
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import ConversationPart, Move
from dsh_gc.model.runs.trash import Trash, Trashed


def with_conversations(survey: Survey) -> Survey:
    trash = survey.trash
    old = [
        journal
        for journal, *_ in trash.runs
        if journal.command.takes_sessions and (not journal.conversations or _unowned(journal))
    ]
    if not old:
        return survey
    graph = build_graph(survey)
    new = {journal: _upgraded(journal, trash, graph) for journal in old}
    runs = [run._replace(journal=new.get(run.journal, run.journal)) for run in trash.runs]
    stored = {node: Trashed(new.get(one, one), item) for node, (one, item) in trash.stored.items()}
    return replace(survey, trash=replace(trash, runs=runs, stored=stored))


def _upgraded(journal: Journal, trash: Trash, graph: Graph) -> Journal:
    parts = journal.conversations or list(_parts(journal, trash, graph))
    back = _unowned(replace(journal, conversations=parts))
    waiting = (ConversationPart(id, None, frozenset([id]), frozenset()) for id in sorted(back))
    return replace(journal, conversations=[*parts, *waiting])


def _unowned(journal: Journal) -> set[str]:
    """The sessions that have left the trash, while their pins or tasks are still in the journal."""
    return {entry.session for entry in journal.entries} - journal.sessions


def _parts(journal: Journal, trash: Trash, graph: Graph) -> Iterator[ConversationPart]:
    moves = journal.of(Move)
    origins = {move.trashed: move.path for move in moves}
    records = [move.path for move in moves if move.kind is Kind.CACHE_RECORD]
    # Nothing tells whose these are, so they are everyone's.
    written = {move.path for move in moves if move.kind is Kind.WRITTEN_FILE}
    for head in trash.heads(journal.run):
        sessions = trash.conversation(head).sessions
        reached = with_links(graph, reach(graph, sessions, STRONG))
        places = (node.path if isinstance(node, Root) else node.file.path for node in reached)
        paths = {origins[place] for place in places if place in origins}
        names = tuple(f"{segments(origins[one.path])[-1]}.json" for one in sessions)
        paths.update(record for record in records if segments(record)[-1].startswith(names))
        ids = frozenset(session.id for session in sessions)
        yield ConversationPart(head.id, head.project, ids, frozenset(paths | written))
