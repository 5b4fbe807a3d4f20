"""The answer of `redact`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.model.answers.hits import Place, TextSearch
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.nodes import Attachment, Session
from dsh_gc.model.keys import KeyKind
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import Beginning, Change
from dsh_gc.model.secrets import Secret
from dsh_gc.model.settings import Redact


class Match(NamedTuple):
    """One run of letters that has the text, or one attachment."""

    number: int
    excerpt: str  # masked. For an attachment, its name
    length: int  # in letters, or bytes
    key: KeyKind | None
    places: Sequence[Place]
    is_chosen: bool


class Remnant(NamedTuple):
    """A place that still has it."""

    place: Place
    reason: Message


class Erasure(NamedTuple):
    """What it takes to be rid of a secret."""

    steps: Sequence[Change]
    sessions: set[Session]  # whose logs or files change
    obsolete: Sequence[Attachment]  # in the store or in the trash
    secret_names: set[str]  # the paths of those that have it there
    journals: Sequence[Journal]  # of every run, as each is to be
    beginnings: Sequence[Beginning]
    obstacles: Mapping[str, Message]  # by path


class RedactionPlan(NamedTuple):
    plan: Plan
    wanted: Redact
    matches: Sequence[Match]
    conversations: Sequence[Conversation]  # that change, in DSH or in the trash
    remnants: Sequence[Remnant]  # as foreseen, or as found afterwards
    written: Sequence[str] = ()  # the projects' files into which a conversation wrote it
    search: TextSearch | None = None  # for what could not be searched
    secret: Secret | None = None  # all that a view must mask
