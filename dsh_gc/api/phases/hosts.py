"""The host that every job takes unless it is given another, and that other."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from dsh_gc.dsh.host import Host as Host
from dsh_gc.dsh.host.stopped import StoppedHost
from dsh_gc.execute import disk
from dsh_gc.model.home.live import LiveDsh
from dsh_gc.model.home.memory import Memory

if TYPE_CHECKING:
    from dsh_gc.dsh.host.live import Plugin

STOPPED_DSH: Host = StoppedHost(disk)


def live_dsh(plugin: "Plugin", facts: Mapping[str, Any], memory: Memory) -> tuple[Host, LiveDsh]:
    from dsh_gc.dsh.host.live import LiveHost, describe_dsh

    dsh = describe_dsh(facts)
    return LiveHost(disk, plugin, dsh, memory), dsh
