"""The plan of `redact`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from dsh_gc.base.files import freed_sizes
from dsh_gc.mark.lineage import Lineage, in_order
from dsh_gc.mark.refusals import refusals_to_add
from dsh_gc.model.answers.redactions import Erasure
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Image, Stored
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import journal_folder
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import Change, ConversationPart, Removal, Renew, Stage
from dsh_gc.planning.common import deletion, emptied_folders, moves_of
from dsh_gc.planning.selection import Selection


def plan_redaction(
    mark: Mark,
    selection: Selection,
    erasure: Erasure,
    journals: Sequence[Change],
    terms: Sequence[str],
) -> Plan:
    """An old attachment passes through the trash, so that a second mark can still give it back."""
    going = in_order(node for node in erasure.obsolete if node not in mark.survey.trash.stored)
    deleted = [node.file.path for node in erasure.obsolete if node in mark.survey.trash.stored]
    renewal = Renew(journal_folder(mark.survey.settings.home), erasure.beginnings, deleted)
    listed = (one for one in changed_conversations(mark, erasure) if one.head.listed)
    return Plan(
        command=Command.REDACT,
        mark=mark,
        steps=[
            *_variants(mark, erasure),
            *journals,
            *erasure.steps,
            *[renewal] * bool(renewal.beginnings or renewal.deleted),
            *_removals(mark, going, erasure),
        ],
        conversations=[
            ConversationPart(one.head.id, None, frozenset(one.ids), frozenset()) for one in listed
        ],
        folders=emptied_folders(going),
        refusals=(*refusals_to_add(mark), *selection.refusals),
        warnings=(*mark.warnings, *selection.warnings),
        keeps_trash=False,
        terms=[*terms, *sorted(session.path for session in erasure.sessions)],
    )


def changed_conversations(mark: Mark, erasure: Erasure) -> list[Conversation]:
    """In DSH, and then in the trash."""
    trash = mark.survey.trash
    purged = (trash.conversation(head) for j, *_ in trash.runs for head in trash.heads(j.run))
    conversations = (*Lineage(mark).all_conversations, *purged)
    earlier = {one.id for one in erasure.sessions if one.is_earlier_log}
    return [
        c for c in conversations if c.ids & earlier or erasure.sessions.intersection(c.sessions)
    ]


def _removals(mark: Mark, going: Sequence[Stored], erasure: Erasure) -> Iterator[Removal]:
    """A name that has the secret must be in no journal."""
    for move in moves_of(mark.survey, going, freed_sizes(node.file for node in going)):
        step = deletion(move, Stage.COMMIT) if move.path in erasure.secret_names else move
        yield replace(step, is_secret=True)


def _variants(mark: Mark, erasure: Erasure) -> Iterable[Removal]:
    """One whose image is not known may be of this one, and DSH makes it again."""
    digests, survey = (
        {one.digest for one in erasure.obsolete if isinstance(one, Image)},
        mark.survey,
    )
    found = [
        v for v in survey.store.variants if digests and survey.sources.get(v.id) in (*digests, None)
    ]
    moves = moves_of(survey, found, (one.file.size for one in found))
    return (deletion(move, Stage.CLEAR) for move in moves)
