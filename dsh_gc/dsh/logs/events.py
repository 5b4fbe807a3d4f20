"""The types of event that DSH knows. It refuses a log with any other, unless that is ignorable."""

MESSAGE_ROLES = {
    "system/message": "system",
    "developer/message": "developer",
    "user/message": "user",
    "assistant/message": "assistant",
    "tool/result": "tool",
}

_BY_SUBJECT = {
    "agent": "inbox/spliced",
    "agent-preset": "selected",
    "approval": "asked decided policy",
    "assistant": "attempt",
    "command": "done run",
    "compaction": "end prune start summary",
    "deliverables": "presented",
    "feedback": "message-delete message-put record",
    "goal": "change",
    "hook": "invoked result",
    "image": "offload",
    "job": "registered settled",
    "llm": "retry retry-started",
    "model": "selection",
    "permission": "preset",
    "plan": "mode",
    "request": "context header",
    "sandbox": "mode",
    "schedule": "change",
    "session": "end-seed title title-llm-request",
    "session-log-deepseek": "delivery-accepted",
    "step": "end start",
    "subagent": "catalog descriptor model-selection-policy",
    "team": "member message/delivered message/queued task",
    "todo": "write",
    "tool": "call ptc-dispatch ptc-dispatch-start",
    "tool-workflow": "agent-end agent-start run-end run-start",
    "turn": "end start",
    "web": "deepseek-search-llm-request",
    "working-directory": "change",
    "workspace": "changes",
    # These came after 0.2.1rc2.
    "subagent-name": "bound",
    "workspace-root": "change",
}
# Besides those, in logs before version 4.
OLD_TYPES = frozenset(
    ("assistant/chunk", "mode/set", "request/header-delta", "steering/message")
).union(
    (f"compact/{name}" for name in ("start", "prune", "summary", "end")),
    ("tool/code-dispatch", "tool/code-dispatch-start"),
)
KNOWN_TYPES = frozenset(MESSAGE_ROLES).union(
    f"{subject}/{name}" for subject, names in _BY_SUBJECT.items() for name in names.split()
)
