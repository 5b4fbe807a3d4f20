"""The report: one HTML page that loads nothing."""

import base64
import secrets

import jinja2

from dsh_gc.base import outputs
from dsh_gc.base.files import total_size
from dsh_gc.base.units import format_size
from dsh_gc.model.mark import Verdict
from dsh_gc.model.usage import Gallery, Usage
from dsh_gc.report import marks, usages
from dsh_gc.report.display import Display, count, day


def render_page(usage: Usage, gallery: Gallery, display: Display) -> str:
    mark, space, ranking = usage[:3]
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
        verdicts=[(marks.LABELS[v], tally) for v, tally in mark.tallies.items() if tally.files],
        young=marks.young_until(mark) if mark.verdicts[Verdict.YOUNG] else None,
        ranking=ranking,
        tags=mark.survey.tags,
        image_count=gallery.total,
        thumbnails=[(image, webp and _data_url(webp)) for image, webp in gallery.largest],
        nonce=secrets.token_urlsafe(12),
    )


def _data_url(webp: bytes) -> str:
    return "data:image/webp;base64," + base64.b64encode(webp).decode()
