"""What the jobs that write logs have in common."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from dsh_gc.dsh.host import Host
from dsh_gc.model.home.mark import Mark
from dsh_gc.rewrite.sources import SourceReader
from dsh_gc.rewrite.steps import Rewriter


@contextmanager
def rewriter_for(mark: Mark, host: Host) -> Iterator[Rewriter]:
    places = mark.survey.places
    with closing(SourceReader()) as reader:
        yield Rewriter(places, host, host.cache_records(places), reader)
