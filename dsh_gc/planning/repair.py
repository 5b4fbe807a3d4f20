"""The plan of `check --repair`: the files to create, as DSH would have written them."""

from collections.abc import Iterable, Mapping

from dsh_gc.base.paths import join
from dsh_gc.dsh.names import is_leaf_name, link_path, object_path
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.places import OWN_PREFIX
from dsh_gc.model.home.references import Attached
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.sources import Source
from dsh_gc.model.runs.steps import Create

SET_ASIDE = OWN_PREFIX + "-corrupt"
_READ_ONLY = 0o400


def places_of(mark: Mark, reference: Attached) -> list[tuple[Kind, str]]:
    """The kind and path of each file that a reference needs, its object first."""
    store, digest = mark.survey.places.stores[-1], reference.digest
    if reference.is_image is not False:
        return [(Kind.IMAGE, object_path(store, digest, image=True))]
    places = [(Kind.FILE, object_path(store, digest, image=False))]
    if is_leaf_name(reference.name):
        places.append((Kind.LINK, link_path(store, digest, reference.name)))
    return places


def plan_repair(
    mark: Mark,
    references: Iterable[Attached],
    sources: Mapping[str, Source],
    present: Mapping[str, str | None],
) -> Plan:
    """`present` has the digest of whatever is at those places now, or None if it has none."""
    survey = mark.survey
    steps: dict[str, Create] = {}
    sources = dict(sources)
    for reference in references:
        digest, places = reference.digest, places_of(mark, reference)
        for kind, path in places:
            if path in steps or present.get(path) == digest:
                continue
            set_aside = None
            if path in present:  # corrupt bytes are not deleted: they may be somebody's edit
                name = f"{digest[:12]}-{survey.now}-{len(steps)}"
                set_aside = join(survey.places.stores[-1], SET_ASIDE, name)
            link_to = places[0][1] if kind is Kind.LINK else None
            steps[path] = Create(
                path, kind, digest, _READ_ONLY, sources[digest], set_aside, link_to
            )
            sources[digest] = Source(path)  # an archive is read once, and only forwards
    # It removes nothing, so what the mark is unsure of does not stand in its way.
    return Plan(command=Command.REPAIR, mark=mark, steps=list(steps.values()))
