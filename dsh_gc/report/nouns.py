"""The things that are counted or named in more than one place."""

from dsh_gc.report.language import later_plural, tr, tr_plural

_COUNTED = {
    "attachment": later_plural("{n:,} attachment", "{n:,} attachments"),
    "conversation": later_plural("{n:,} conversation", "{n:,} conversations"),
    "file": later_plural("{n:,} file", "{n:,} files"),
    "folder": later_plural("{n:,} folder", "{n:,} folders"),
    "image": later_plural("{n:,} image", "{n:,} images"),
    "log": later_plural("{n:,} log", "{n:,} logs"),
    "record": later_plural("{n:,} record", "{n:,} records"),
    "run": later_plural("{n:,} run", "{n:,} runs"),
    "session": later_plural("{n:,} session", "{n:,} sessions"),
    "subagent": later_plural("{n:,} subagent", "{n:,} subagents"),
    "archived": later_plural("{n:,} archived conversation", "{n:,} archived conversations"),
    "imported": later_plural("{n:,} imported conversation", "{n:,} imported conversations"),
    "orphaned": later_plural("{n:,} orphaned subagent", "{n:,} orphaned subagents"),
    "turn": later_plural("{n:,} turn", "{n:,} turns"),
    "task": later_plural("{n:,} scheduled task", "{n:,} scheduled tasks"),
}
_KINDS = {
    "attachment": later_plural("attachment", "attachments"),
    "session_file": later_plural("session file", "session files"),
    "earlier_log": later_plural("earlier log", "earlier logs"),
    "image": later_plural("image", "images"),
    "file": later_plural("file", "files"),
    "link": later_plural("attachment name", "attachment names"),
    "spill": later_plural("long tool output", "long tool outputs"),
    "variant": later_plural("cached image", "cached images"),
    "staging": later_plural("failed upload", "failed uploads"),
    "session": later_plural("session", "sessions"),
    "conversation": later_plural("conversation", "conversations"),
    "subagent": later_plural("subagent", "subagents"),
    "cache_record": later_plural("cache record", "cache records"),
    "written_file": later_plural("workspace file", "workspace files"),
    "shell_output": later_plural("shell output", "shell outputs"),
    "runtime": later_plural("unused runtime", "unused runtimes"),
    "temp_folder": later_plural("temp folder", "temp folders"),
}


def count(number: int, noun: str) -> str:
    return tr_plural(*_COUNTED[noun], number)


def conversations(number: int, subagents: int, noun: str = "conversation") -> str:
    """Subagents are counted apart, everywhere."""
    if not (number and subagents):
        return count(subagents, "subagent") if subagents else count(number, noun)
    return tr("{text} with {more}", text=count(number, noun), more=count(subagents, "subagent"))


def kind_name(kind: str, number: int = 1) -> str:
    return tr_plural(*_KINDS[kind], number)


def kind_label(kind: str) -> str:
    """For a row of a table."""
    return kind_name(kind, 2).capitalize()


def with_more(first: str, total: int) -> str:
    return tr("{first} and {n:,} more", first=first, n=total - 1) if total > 1 else first
