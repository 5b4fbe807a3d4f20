"""The report: one HTML page that loads nothing."""

import base64
import secrets
from dataclasses import replace

import jinja2

from dsh_gc.base import outputs
from dsh_gc.base.files import format_size, total_size
from dsh_gc.base.paths import plain
from dsh_gc.model.answers.usage import Gallery, Usage
from dsh_gc.model.home.mark import Mark, Verdict
from dsh_gc.model.home.names import FileNames, id_of
from dsh_gc.model.home.nodes import Link, Stored
from dsh_gc.model.kinds import Kind
from dsh_gc.report.display import Display
from dsh_gc.report.language import Language, aside, joined, labelled, spoken, tr
from dsh_gc.report.looking import marks, usages
from dsh_gc.report.nouns import count, kind_label
from dsh_gc.report.problems import problem_line
from dsh_gc.report.times import day, moment

_NAMED = 20  # of each kind
_TAGS = {Language.CHINESE: "zh-CN", Language.ENGLISH: "en"}


def render_page(usage: Usage, gallery: Gallery, display: Display) -> str:
    mark, space, ranking = usage[:3]
    names = FileNames(mark)
    # A command may be pasted in any terminal, whatever its DSH_HOME.
    display = replace(display, home_flags=["--home", plain(display.home)])
    return outputs.PAGE + _template().render(
        display=display,
        language=_TAGS[spoken()],
        mark=mark,
        space=space,
        parts=[(part, tr(usages.LABELS[part]), size) for part, size in space.parts.items() if size],
        verdicts=[(tr(marks.LABELS[v]), tally) for v, tally in mark.tallies.items() if tally.files],
        ranking=ranking,
        tags=mark.survey.tags,
        garbage=_heap(mark, Verdict.GARBAGE, gallery, names, display),
        young=_heap(mark, Verdict.YOUNG, gallery, names, display),
        no_need_to_wait=marks.no_need_to_wait(mark),
        trash=mark.survey.trash,
        nonce=secrets.token_urlsafe(12),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        size=format_size, day=day, moment=moment, count=count, total_size=total_size
    )
    environment.globals.update(
        {one.__name__: one for one in (tr, aside, joined, labelled, problem_line)}
    )
    return environment.get_template("page.html")


def _heap(
    mark: Mark, verdict: Verdict, gallery: Gallery, names: FileNames, display: Display
) -> dict[str, object]:
    """The files with one verdict: the images as pictures, and the rest by name."""
    nodes = set(mark.verdicts[verdict])
    by_kind: dict[str, list[Stored]] = {}
    whole = {node.file.identity for node in nodes if not isinstance(node, Link)}
    for node in sorted(mark.verdicts[verdict], key=lambda node: -node.file.size):
        if not (isinstance(node, Link) and node.file.identity in whole):
            by_kind.setdefault(node.kind, []).append(node)

    def size(node: Stored) -> int:
        """A name of a file that stays frees nothing."""
        return 0 if isinstance(node, Link) and node.file.links > 1 else node.file.size

    def named(node: Stored) -> tuple[str, int]:
        return display.label(names.of(node) or id_of(node), 100), size(node)

    return {
        "tally": mark.tallies[verdict],
        "images": len(by_kind.pop(Kind.IMAGE, ())),
        "pictures": [(one, webp and _url(webp)) for one, webp in gallery.largest if one in nodes],
        "kinds": [
            (kind_label(kind), list(map(size, some)), list(map(named, some[:_NAMED])))
            for kind, some in by_kind.items()
        ],
    }


def _url(webp: bytes) -> str:
    return "data:image/webp;base64," + base64.b64encode(webp).decode()
