"""How each step is checked, applied and reverted, side by side."""

from typing import Any

from dsh_gc.execute.site import Site
from dsh_gc.execute.steps.append import Appending
from dsh_gc.execute.steps.create import Creating
from dsh_gc.execute.steps.delete import Deleting
from dsh_gc.execute.steps.emptying import Erasing, Expiring
from dsh_gc.execute.steps.entries import AddingEntries, Amending, Regrouping, RemovingEntries
from dsh_gc.execute.steps.handler import ChangeHandler, Handler
from dsh_gc.execute.steps.move import Moving, PuttingBack
from dsh_gc.execute.steps.overwrite import Overwriting, Renewing
from dsh_gc.execute.steps.replace import Replacing
from dsh_gc.execute.steps.sessions import Closing, Requiring
from dsh_gc.execute.steps.together import Grouping
from dsh_gc.model.runs.steps import (
    AddEntries,
    Amend,
    Append,
    Change,
    CloseSessions,
    Create,
    Delete,
    Move,
    Overwrite,
    Regroup,
    RemoveEntries,
    Renew,
    Replace,
    RequireTags,
    Step,
    Together,
)
from dsh_gc.model.runs.trash_steps import Erase, Expire, PutBack

_CHANGES: dict[type[Step], type[ChangeHandler[Any]]] = {
    Move: Moving,
    Delete: Deleting,
    Create: Creating,
    Append: Appending,
    Replace: Replacing,
    Overwrite: Overwriting,
    Renew: Renewing,
    Amend: Amending,
    AddEntries: AddingEntries,
    RemoveEntries: RemovingEntries,
    Regroup: Regrouping,
}

HANDLERS: dict[type[Step], type[Handler[Any]]] = {
    **_CHANGES,
    Together: Grouping,
    CloseSessions: Closing,
    RequireTags: Requiring,
    PutBack: PuttingBack,
    Expire: Expiring,
    Erase: Erasing,
}


def handler_of(change: Change, site: Site) -> ChangeHandler[Any]:
    return _CHANGES[type(change)](change, site)
