"""What the legacy projection cache still has on sessions that exist nowhere."""

from functools import partial

from dsh_gc.dsh.config.places import unshared
from dsh_gc.dsh.host import Host
from dsh_gc.mark.verdicts import cutoff
from dsh_gc.model.home.host import SessionEntries
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.traces import AllBut, traces_in


def dead_entries(mark: Mark, host: Host) -> SessionEntries:
    """None while DSH runs: it may have the cache in memory, and would write it back."""
    survey = mark.survey
    if survey.running or survey.live:
        return SessionEntries()
    return host.cache_entries(
        unshared(survey.places), AllBut(partial(traces_in, survey)), cutoff(survey)
    )
