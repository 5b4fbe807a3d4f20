"""Where the plugin is installed."""

from collections.abc import Sequence

from dsh_gc.base.paths import plain
from dsh_gc.model.answers.installation import Installation, Standing
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import labelled, later, tr
from dsh_gc.report.layout import Lines, offered, paragraphs, wrapped

_STANDINGS = {
    Standing.INSTALLED: later("installed"),
    Standing.ABSENT: later("not installed"),
    Standing.OLD: later("its copy of the plugin is old, changed or gone"),
    Standing.MOVED: later("it starts a dsh-gc that has moved, or is not this one"),
    Standing.SWITCHED_OFF: later("installed, but switched off: turn it on in DSH, under Plugins"),
    Standing.ELSEWHERE: later(
        "a package or another patch has it. See in DSH's Plugins whether it is on"
    ),
}


def installation_lines(found: Sequence[Installation], bundle: str, display: Display) -> Lines:
    rows = ["  " + labelled(display.text(one.profile), _standing(one)) for one in found]
    standings, ending = {one.standing for one in found}, []
    if display.name == "plugin status" and any(one.needs_install for one in standings):
        command = display.command("plugin install", *display.own_flags)
        ending = offered(tr("To install or mend it"), command)
    elif Standing.INSTALLED in standings:
        ending = wrapped(
            tr(
                'In DSH, each session\'s menu has "Delete session", and Settings has "Storage". '
                "No restart is needed."
            )
        )
    elif any(one.has_changed for one in found):
        ending = offered(tr("The trash is kept"), display.command("trash list"))
    heading = tr("The plugin in {home}, by profile:", home=display.home_name)
    folder = labelled(tr("The bundle, for dsh plugin add"), display.text(bundle))
    return paragraphs([heading, *rows], ending, [folder] if display.verbose else [])


def _standing(one: Installation) -> str:
    if one.has_changed and one.standing is Standing.ABSENT:
        return tr("removed")
    return tr(_STANDINGS[one.standing])


def installation_json(found: Sequence[Installation], bundle: str, home: str) -> Json:
    profiles = [
        {
            "profile": one.profile,
            "state": one.standing,
            "changed": one.has_changed,
            "patch": plain(one.patch),
            "copy": one.copy and plain(one.copy),
            "starts": list(map(str, one.command)),
        }
        for one in found
    ]
    return {"home": plain(home), "bundle": bundle, "profiles": profiles}
