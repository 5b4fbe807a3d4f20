"""Where the plugin is installed."""

from collections.abc import Sequence

from dsh_gc.base.paths import plain
from dsh_gc.model.installation import Installation, Standing
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display, Lines, offered, paragraphs, wrapped

_STANDINGS = {
    Standing.INSTALLED: "installed",
    Standing.ABSENT: "not installed",
    Standing.OLD: "its copy of the plugin is old, changed or gone",
    Standing.MOVED: "it starts a dsh-gc that has moved, or is not this one",
    Standing.SWITCHED_OFF: "installed, but switched off: turn it on in DSH, under Plugins",
    Standing.ELSEWHERE: "a bundle or another patch loads the plugin, so manage it there",
}
_TO_INSTALL = (Standing.ABSENT, Standing.OLD, Standing.MOVED)


def installation_lines(found: Sequence[Installation], bundle: str, display: Display) -> Lines:
    rows = [f"  {display.text(one.profile)}: {_standing(one)}" for one in found]
    standings, ending = {one.standing for one in found}, []
    if display.name == "plugin status" and standings.intersection(_TO_INSTALL):
        command = display.command("plugin install", *display.own_flags)
        ending = offered("To install or mend it", command)
    elif Standing.INSTALLED in standings:
        ending = wrapped(
            'In DSH, each session\'s menu has "Delete session", and Settings has "Storage". '
            "No restart is needed."
        )
    elif any(one.has_changed for one in found):
        ending = offered("The trash is kept", display.command("trash list"))
    folder = [f"The bundle, for dsh plugin add: {display.text(bundle)}"] if display.verbose else []
    return paragraphs([f"The plugin in {display.home_name}, by profile:", *rows], ending, folder)


def _standing(one: Installation) -> str:
    if one.has_changed and one.standing is Standing.ABSENT:
        return "removed"
    return _STANDINGS[one.standing]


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
