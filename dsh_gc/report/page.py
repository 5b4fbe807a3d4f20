"""The report: one HTML page that loads nothing."""

import secrets
from collections.abc import Sequence

import jinja2

from dsh_gc import outputs
from dsh_gc.explain.retained import Conversation
from dsh_gc.explain.space import Space
from dsh_gc.files import total_size
from dsh_gc.marking import Mark, Verdict, tallies
from dsh_gc.nodes import Image
from dsh_gc.report import marks, usages
from dsh_gc.report.display import Display, count, day
from dsh_gc.report.thumbnails import thumbnail
from dsh_gc.units import format_size

MAX_THUMBNAILS = 600


def render_page(mark: Mark, space: Space, ranking: Sequence[Conversation], display: Display) -> str:
    images = [node for node in mark.verdicts[Verdict.GARBAGE] if isinstance(node, Image)]
    shown = sorted(images, key=lambda image: -image.file.size)[:MAX_THUMBNAILS]
    previews = [thumbnail(image.file.path) for image in shown]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(size=format_size, day=day, count=count, total_size=total_size)
    return outputs.PAGE + environment.get_template("page.html").render(
        display=display,
        mark=mark,
        space=space,
        parts=[(part, usages.LABELS[part], size) for part, size in space.parts.items() if size],
        verdicts=[(marks.LABELS[v], tally) for v, tally in tallies(mark).items() if tally.files],
        young=marks.young_until(mark) if mark.verdicts[Verdict.YOUNG] else None,
        ranking=ranking,
        tags=mark.survey.tags,
        image_count=len(images),
        thumbnails=list(zip(shown, previews, strict=True)),
        nonce=secrets.token_urlsafe(12),
    )
