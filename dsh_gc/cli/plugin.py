"""The commands about the plugin for DSH's own window."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from dsh_gc.cli import options
from dsh_gc.cli.commands import Group
from dsh_gc.cli.invocation import Invocation, invoked

if TYPE_CHECKING:
    from dsh_gc.model.answers.installation import Installation

_profile = click.option(
    "--profile", metavar="NAME", help="The profile.  [default: web and desktop, if they exist]"
)


@click.group(cls=Group)
def plugin() -> None:
    """Delete and free space from DSH's own window."""


@plugin.command()
@_profile
@options.on_home
@invoked
def install(call: Invocation, profile: str | None) -> None:
    """Add the plugin to DSH, or upgrade it. DSH may be running."""
    from dsh_gc.api import installing
    from dsh_gc.plugin import BUNDLE

    _show(call, installing.install(call.display.home, BUNDLE, profile), has_acted=True)


@plugin.command()
@_profile
@options.on_home
@invoked
def status(call: Invocation, profile: str | None) -> None:
    """Say whether the plugin is installed, and up to date."""
    from dsh_gc.api import installing
    from dsh_gc.plugin import BUNDLE

    _show(call, installing.status(call.display.home, BUNDLE, profile), has_acted=False)


@plugin.command()
@_profile
@options.on_home
@invoked
def uninstall(call: Invocation, profile: str | None) -> None:
    """Take the plugin out of DSH. The trash stays."""
    from dsh_gc.api import installing
    from dsh_gc.plugin import BUNDLE

    _show(call, installing.uninstall(call.display.home, BUNDLE, profile), has_acted=True)


@plugin.command(hidden=True)
def serve() -> None:
    """Do jobs for the plugin, over stdin and stdout."""
    from dsh_gc.plugin import link, serving

    serving.serve(link.Link(sys.stdin.buffer, sys.stdout.buffer))


@plugin.command(hidden=True)
@click.argument("folder")
def guard(folder: str) -> None:
    """Delete a transfer when stdin ends, which it does however DSH ends."""
    from dsh_gc.api import transfers

    sys.stdin.buffer.read()
    transfers.discard_transfer(folder)


def _show(call: Invocation, found: Sequence[Installation], has_acted: bool) -> None:
    from dsh_gc.plugin import BUNDLE
    from dsh_gc.report.changing.installations import installation_json, installation_lines

    call.show(
        lambda: installation_lines(found, str(BUNDLE), call.display),
        lambda: installation_json(found, str(BUNDLE), call.display.home),
        has_acted=has_acted,
    )
