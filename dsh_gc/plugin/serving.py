"""The plugin's jobs, each from the greeting to the answer. `docs/plugin.md` has the protocol."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from dsh_gc.api import tidying
from dsh_gc.api.engine import Engine
from dsh_gc.api.phases.hosts import live_dsh
from dsh_gc.api.window import require_parts, with_room
from dsh_gc.base.errors import Error, UsageError, os_errors
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain
from dsh_gc.base.version import __version__
from dsh_gc.model.answers.window import Suspects
from dsh_gc.model.home.memory import Memory
from dsh_gc.model.ids import shorten
from dsh_gc.plugin import views
from dsh_gc.plugin.calls import Call, checked
from dsh_gc.plugin.jobs import JOBS
from dsh_gc.plugin.link import Link, Reporter
from dsh_gc.plugin.naming import Namer
from dsh_gc.report.data import Json

PROTOCOL = 3


def serve(link: Link) -> None:
    """To end between two jobs is always right, since the plugin then starts another engine."""
    engine = Engine()
    with suppress(OSError):  # DSH has gone, and there is nobody to tell
        do_job(link, engine.memory)
        while engine.can_rest():
            link.receive()  # there is another job
            if engine.is_outdated():
                return
            do_job(link, engine.memory)


def do_job(link: Link, memory: Memory) -> None:
    link.send({"protocol": PROTOCOL, "version": __version__})
    order, reporter = link.receive(), Reporter(link)
    answer = _answer(order, link, reporter, memory)
    if file := order.get("file"):  # its path in the temp folder means nothing to the user
        answer = _rewritten(answer, lambda text: text.replace(plain(file), ""))
    if order.get("caller"):  # what a model reads is logged, and a digest there holds its object
        answer = _rewritten(answer, shorten)
    link.send(answer | _schedule(order) | {"must_end": memory.must_end})


def _schedule(order: Json) -> Json:
    """Where `config.toml` has a mistake, nothing is due until that file changes."""
    request = order.get("request")
    changes = isinstance(request, dict) and request.get("apply")
    if order.get("protocol") != PROTOCOL or not (changes or order["job"] == "schedule"):
        return {}
    with suppress(Error, OSError):
        return {"schedule": views.schedule(tidying.schedule(order["home"]))}
    return {"schedule": None}


def _answer(order: Json, link: Link, reporter: Reporter, memory: Memory) -> Json:
    named = Namer(reporter, lambda: None)
    try:
        with os_errors():
            call = _call(order, link, reporter, memory)
            named = Namer(reporter, call.mark)
            require_parts(order["job"], call.dsh)
            work = partial(JOBS[order["job"]].run, call)
            value = with_room(order["job"], call.home, call.flag("apply"), work)
    except Error as error:
        return {"error": named(views.error(error))}
    except KeyboardInterrupt:
        return {"error": views.error(Error(Message("interrupted")))}
    remembered = {key: value.pop(key, None) for key in ("extent", "suspects")}
    return remembered | {"value": named(value)}


def _call(order: Json, link: Link, reporter: Reporter, memory: Memory) -> Call:
    if order.get("protocol") != PROTOCOL:
        raise UsageError(Message("plugin_other_version"))
    if not (job := JOBS.get(order["job"])):
        raise UsageError(Message("bad_request", name="job"))
    host, dsh = live_dsh(link, order["dsh"], memory)
    return Call(
        home=order["home"],
        dsh=dsh,
        host=host,
        watcher=reporter,
        request=checked(order["request"], job.takes),
        extent=order.get("extent"),
        suspects=Suspects(*order.get("suspects", ())),
        file=order.get("file"),
        caller=order.get("caller"),
    )


def _rewritten(value: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _rewritten(inner, rewrite) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_rewritten(inner, rewrite) for inner in value]
    return rewrite(value) if isinstance(value, str) else value
