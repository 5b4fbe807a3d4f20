"""`check`, for a terminal and as JSON."""

from collections.abc import Iterable

from dsh_gc.base.paths import plain, segments
from dsh_gc.model.answers.check import Check, Damage, Fault, Repaired
from dsh_gc.model.home.nodes import Holder
from dsh_gc.report import data
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import joined, labelled, later, said_of, tr
from dsh_gc.report.layout import Lines, offered, paragraphs
from dsh_gc.report.nouns import count, kind_name
from dsh_gc.report.problems import interrupted_lines

# By whether any is offloaded, and whether their bytes were read.
_SOUND = {
    (False, False): later("{all} checked, all present"),
    (False, True): later("{all} checked, all present and intact"),
    (True, False): later("{all} checked, all that are needed present"),
    (True, True): later("{all} checked, all that are needed present and intact"),
}
_FAULTS = {
    Fault.MISSING: later("missing {what} ({digest})"),
    Fault.CORRUPT: later("corrupt {what} ({digest})"),
    Fault.WRONG_SIZE: later("{what} ({digest}) is intact, but its log gives another size"),
}


def check_lines(check: Check, display: Display, offers_revival: bool = True) -> Lines:
    repaired = [
        "  "
        + tr(
            "{name}, from {source}",
            name=display.text(one.name or one.digest, 40),
            source=_source(source, check, display),
        )
        for one, source in check.repaired
    ]
    repaired = repaired and [tr("Repaired:"), *display.some(repaired)]
    checked = count(check.checked, "attachment")
    if not check.damage:
        headline = display.headline(tr(_SOUND[bool(check.offloaded), check.read_data], all=checked))
        ending = unopenable_lines(check, display) or _all_is_well(check, display)
        return paragraphs(headline, repaired, _offloaded(check), ending, _absent(check, display))

    by_holder: dict[Holder, list[Damage]] = {}
    for damage in check.damage:
        by_holder.setdefault(damage.holder, []).append(damage)
    lines = []
    for holder, damages in by_holder.items():
        lines += [
            f"  {display.with_parents(holder)}",
            *(_damage_line(one, check, display) for one in damages),
        ]
    broken = {damage.reference.digest for damage in check.damage}
    failures = [
        "  " + labelled(display.text(name), display.sentence(why)) for name, why in check.failures
    ]
    return paragraphs(
        display.headline(tr("{n:,} of {all} missing or corrupt", n=len(broken), all=checked)),
        repaired,
        display.some(lines, 12),
        _offloaded(check),
        failures and [tr("Could not be written:"), *display.some(failures)],
        _way_forward(check, broken, display),
        _last_resort(check, broken, display) if offers_revival else [],
        unopenable_lines(check, display),
        _absent(check, display),
    )


def _absent(check: Check, display: Display) -> Lines:
    """Folders that are gone, and conversations that a killed run has out of their place."""
    lines = []
    for folder, heads, likely in check.lost_projects:
        move = display.command("move", "--project", folder, "--to", likely or "PATH")
        lines += [
            f"  {display.text(folder)}",
            *(f"  {one}" for one in display.some([f"  {display.session(h)}" for h in heads], 3)),
            *(f"    {line}" for line in offered(tr("To move them"), move)),
        ]
    title = tr("These projects' folders are gone, so the turns of their conversations fail:")
    lost = lines and [title, *display.some(lines, 14)]
    return paragraphs(lost, interrupted_lines(check.mark, display))


def unopenable_lines(check: Check, display: Display) -> Lines:
    if not check.unopenable:
        return []
    lines = [
        line
        for session, path, why in check.unopenable
        for line in (
            f"  {display.with_parents(session)}",
            "    " + said_of(display.text(segments(path)[-1]), display.sentence(why)),
        )
    ]
    advice = []
    if any(one.why.code == "event_unknown" for one in check.unopenable):
        advice.append(tr("An unknown event is no fault if your DSH is newer, and opens that log."))
    if faulty := [one for one in check.unopenable if one.is_faulty]:
        advice += offered(tr("To see what can be recovered"), display.command("check", "--recover"))
    if broken := [one.session for one in faulty if one.why.code != "event_unknown"]:
        purge = display.command("purge", operands=[display.id(broken[0])])
        advice += offered(tr("To delete one"), purge)
    title = tr("DSH will not open these, so their turns fail:")
    return paragraphs([title, *display.some(lines, 12)], advice)


def _offloaded(check: Check) -> Lines:
    if not check.offloaded:
        return []
    images = count(len({one.reference.digest for one in check.offloaded}), "image")
    return [
        tr("Also lost, but harmless because DSH no longer sends them: {images}.", images=images)
    ]


def _source(path: str, check: Check, display: Display) -> str:
    trashed = (node.file.path for node in check.mark.survey.trash.stored)
    return tr("the trash") if path in trashed else display.place(path)


def _damage_line(damage: Damage, check: Check, display: Display) -> str:
    digest, name, is_image = damage.reference[:3]
    kind = {True: "image", False: "file", None: "attachment"}[is_image]
    what = f"{kind_name(kind)} {display.text(name, 40)}".rstrip()
    notes = [tr(_FAULTS[damage.fault], what=what, digest=display.text(digest))]
    if digest in check.recoverable and damage.fault is not Fault.WRONG_SIZE:
        notes.append(tr("can be repaired"))
    return f"    {joined(notes)}"


def _all_is_well(check: Check, display: Display) -> Lines:
    if check.mark.refusals:
        return []
    if check.repaired:
        return [tr("Next, send the message again in DSH.")]
    if check.read_data and check.partly_checked:
        return [
            tr('If turns fail with "transport failed", attachments are not the cause.'),
            tr(
                "In an older or a newer format, and so checked only in part: {logs}.",
                logs=count(check.partly_checked, "session"),
            ),
            tr("If DSH does not open one of those, its log may be the cause."),
        ]
    if check.read_data:
        return [
            tr("Every log was read too, and has nothing that DSH is known to reject."),
            tr('If turns fail with "transport failed", attachments are not the cause.'),
            tr("Look at the network, the proxy and the API key."),
        ]
    return [
        tr('If turns fail with "transport failed", missing attachments are not the cause.'),
        display.offer(tr("To rule out corrupt ones, and bad logs"), "check", "--read-data"),
    ]


def _way_forward(check: Check, broken: set[str], display: Display) -> Lines:
    flags = ["--read-data"] * check.read_data
    lines = []
    if any(damage.reference.is_image for damage in check.damage):
        lines.append(
            tr('A lost image makes every turn of its session fail with "transport failed".')
        )
    if all(damage.fault is Fault.WRONG_SIZE for damage in check.damage):
        return [tr("DSH rejects a wrong size. Fork the conversation from before that message.")]
    if broken & check.recoverable:
        return [*lines, display.offer(tr("Next"), "check", *flags, "--repair")]
    ways = [
        tr("Attach the same picture or file in a new conversation. That repairs the old one too."),
        tr("Fork the conversation from before that message, and go on in the fork."),
        tr("Search a backup, an exported session or any other folder, zip or tar:"),
    ]
    return [
        *lines,
        tr("The bytes are not in this home or its trash. Any of these will help:"),
        *(f"  - {way}" for way in ways),
        f"    {display.command('check', *flags, '--repair', '--from', 'PATH')}",
    ]


def _last_resort(check: Check, broken: set[str], display: Display) -> Lines:
    lost = (one.reference for one in check.damage if one.fault is not Fault.WRONG_SIZE)
    if broken & check.recoverable or not any(reference.is_image for reference in lost):
        return []
    command = display.command("check", *["--read-data"] * check.read_data, "--drop-lost")
    return offered(tr("If an image is gone for good, go on without it"), command)


def repairs_json(repairs: Iterable[Repaired]) -> list[Json]:
    return [
        {"digest": one.digest, "name": one.name or None, "from": plain(source)}
        for one, source in repairs
    ]


def check_json(check: Check) -> Json:
    return data.scanned(check.mark) | {
        "checked": check.checked,
        "read_data": check.read_data,
        "damage": [
            data.reference(damage.holder, damage.reference)
            | {
                "problem": damage.fault,
                "repairable": damage.reference.digest in check.recoverable,
            }
            for damage in check.damage
        ],
        "unopenable": [
            {"path": plain(path)} | data.reason(why) for _, path, why in check.unopenable
        ],
        "lost_projects": [
            {"path": folder, "likely": likely, "conversations": list(map(data.holder, heads))}
            for folder, heads, likely in check.lost_projects
        ],
        "partly_checked": check.partly_checked,
        "offloaded": [data.reference(one.holder, one.reference) for one in check.offloaded],
        "repaired": repairs_json(check.repaired),
        "failures": [{"name": name} | data.reason(why) for name, why in check.failures],
    }
