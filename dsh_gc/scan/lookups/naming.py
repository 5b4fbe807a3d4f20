"""Sessions' ids in files that a mark does not read: DSH's error logs, and plugins' states."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from dsh_gc.base.filesystem import entries, regular
from dsh_gc.model.home.survey import Survey
from dsh_gc.scan.decoding.search import windows
from dsh_gc.scan.decoding.streams import chunks_of

_WORD = re.compile(rb"[\w-]{8,}")  # a shorter id would be found everywhere


def files_naming(ids: Collection[str], survey: Survey) -> Iterator[str]:
    wanted = {id.encode(errors="replace") for id in ids}
    paths = list(survey.plugin_states)
    with suppress(OSError):
        paths += (entry.path for entry in entries(os.path.join(survey.settings.home, "logs")))
    for path in sorted(paths) if wanted else ():
        with suppress(OSError), open(path, "rb", opener=regular) as file:
            if any(
                wanted.intersection(_WORD.findall(text)) for text, _, _ in windows(chunks_of(file))
            ):
                yield path
