"""Where a home's things are, with what the users of its neighbours have told dsh-gc."""

from dsh_gc.api.phases.config import configured_roots
from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.config.places import find_places
from dsh_gc.dsh.host import Host, live_side
from dsh_gc.model.home.places import Places
from dsh_gc.model.settings import Settings
from dsh_gc.scan.walk import is_ignored


def places_for(settings: Settings, host: Host) -> Places:
    places = find_places(settings.home, live_side(host).roots)
    places.other_homes = [one for one in places.other_homes if not is_ignored(one, settings)]
    places.neighbours = [one for one in places.neighbours if one.home in places.other_homes]
    for neighbour in places.neighbours:
        try:
            neighbour.named_roots = configured_roots(neighbour.home)
        except UsageError as error:
            message = Message("unreadable", why=error.message)
            neighbour.problems.append(Problem(Cause.UNREADABLE, neighbour.home, message))
    return places
