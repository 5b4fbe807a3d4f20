"""The host that every job takes unless it is given another."""

from dsh_gc.applying import disk
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.stopped import StoppedHost

STOPPED_DSH: Host = StoppedHost(disk)
