"""Whether anything was ever said in a session."""

import os
from contextlib import suppress

from dsh_gc.dsh.logs.messages import has_users_message
from dsh_gc.dsh.names import is_log_name
from dsh_gc.model.home.nodes import Session
from dsh_gc.scan.decoding.streams import whole_lines_of


def is_empty(session: Session) -> bool:
    """Whether every log is intact, and none has a message from the user."""
    if not session.header:
        return False
    logs = (file.path for file in session.files if is_log_name(os.path.basename(file.path)))
    with suppress(OSError):
        return not any(has_users_message(whole_lines_of(log)) for log in logs)
    return False
