"""The answer of `list`."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from dsh_gc.base.problems import Problem
from dsh_gc.model.answers.hits import TextSearch
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.mark import Mark


class Order(StrEnum):
    ACTIVITY = "activity"  # the latest first
    SIZE = "size"  # the largest first
    TITLE = "title"
    PROJECT = "project"


class Listed(NamedTuple):
    conversation: Conversation
    frees: int  # if it alone were purged
    is_archived: bool
    is_pinned: bool  # it, or a subagent of it
    is_scheduled: bool  # likewise


class ConversationList(NamedTuple):
    mark: Mark
    rows: Sequence[Listed]
    frees: int  # if they were all purged
    trashed: Mapping[str, str]  # those that were asked for by id, with their runs
    in_databases: int  # sessions that have no log to list
    warnings: Sequence[Problem]
    refusals: Sequence[Problem]
    search: TextSearch | None
