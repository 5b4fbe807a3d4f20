"""Reading `config.toml`, and laying the options over it."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

from dsh_gc.base.errors import UsageError
from dsh_gc.base.filesystem import absolute, regular
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike, can_be_path, plain
from dsh_gc.base.problems import Cause, Problem, reason
from dsh_gc.base.units import parse_duration, parse_size
from dsh_gc.dsh.home import find_home, is_home, resolve_home
from dsh_gc.dsh.known import desktop_homes, has_conversations, other_homes
from dsh_gc.model.home.places import config_path
from dsh_gc.model.settings import Options, Settings

CONFIG_FORMAT = 1


def load_settings(home: PathLike | None, options: Options | None) -> Settings:
    found = find_home(home)
    given = {k: v for k, v in vars(options or Options()).items() if v is not None}
    config = _read_config(found)
    values = config | given
    for name in ("roots", "spill_roots"):
        values[name] = _paths(config.get(name, ()), found) + _paths(given[name], "")
    for name in ("ignore", "trust"):
        values[name] = (*config.get(name, ()), *given[name])
    rules = values.pop("tidy", {})
    settings = _with_rules(Settings(home=found, **values), rules)
    if min(settings.grace, settings.keep) < timedelta(0):
        raise UsageError(Message("negative_duration"))
    return settings


def with_draft(settings: Settings, draft: Mapping[str, object]) -> Settings:
    """As they would be with these keys in `[tidy]`."""
    if unknown := draft.keys() - _RULES.keys():
        raise UsageError(Message("bad_request", name=min(unknown)))
    rules = {_RULES[key][0]: _RULES[key][1](value) for key, value in draft.items()}
    return _with_rules(settings, rules)


def _with_rules(settings: Settings, rules: dict[str, Any]) -> Settings:
    if folder := rules.get("export_to"):
        rules = rules | {"export_to": _paths([folder], settings.home)[0]}
    return replace(settings, policy=replace(settings.policy, **rules))


def configured_roots(home: str) -> tuple[str, ...]:
    return _paths(_read_config(home).get("roots", ()), home)


def _paths(paths: Iterable[PathLike], start: str) -> tuple[str, ...]:
    return tuple(absolute(os.path.join(plain(start), os.path.expanduser(one))) for one in paths)


def _texts(value: object) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(text, str) and text for text in value):
        raise UsageError(Message("not_a_list_of_texts"))
    if any(character < " " for text in value for character in text):
        raise UsageError(Message("control_character"))
    if not all(map(can_be_path, value)):
        raise UsageError(Message("name_outside_locale"))
    return value


def _duration(value: object) -> timedelta:
    return parse_duration(str(value))


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise UsageError(Message("not_a_switch"))
    return value


def _count(value: object) -> int:
    if type(value) is not int or value < 1:
        raise UsageError(Message("not_a_count"))
    return value


def _period(value: object) -> timedelta | None:
    if value is False:
        return None
    if not (period := parse_duration(str(value))):
        raise UsageError(Message("not_above_zero"))
    return period


def _limit(value: object) -> int | None:
    """A bare number is surely not meant as bytes."""
    if value is False:
        return None
    if not re.search("[kmgt]", str(value).lower()):
        raise UsageError(Message("not_a_size", text=str(value)))
    if not (size := parse_size(str(value))):
        raise UsageError(Message("not_above_zero"))
    return size


def _folder(value: object) -> str | None:
    if value is not False and not (isinstance(value, str) and value.strip()):
        raise UsageError(Message("not_a_folder_name"))
    return _texts([value])[0] if value else None


def _table(value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        raise UsageError(Message("not_a_table"))
    return value


_Keys = dict[str, tuple[str, Callable[[object], object]]]
_RULES: _Keys = {
    "sweep": ("sweep", _switch),
    "shrink-after": ("shrink_after", _period),
    "archived-after": ("archived_after", _period),
    "older-than": ("older_than", _period),
    "max-size": ("max_size", _limit),
    "export-to": ("export_to", _folder),
}
# Each key is spelled like its flag.
_KEYS: _Keys = {
    "root": ("roots", _texts),
    "spill-root": ("spill_roots", _texts),
    "ignore": ("ignore", _texts),
    "grace": ("grace", _duration),
    "keep": ("keep", _duration),
    "ignore-mentions": ("ignore_mentions", _switch),
    "all-caches": ("all_caches", _switch),
    "all-temp": ("all_temp", _switch),
    "trust": ("trust", _texts),
    "salvage": ("salvage", _switch),
    "trust-roots": ("trust_roots", _switch),
    "jobs": ("jobs", _count),
    "tidy": ("tidy", _table),
}


def _read_config(home: str) -> dict[str, Any]:
    if not os.path.lexists(path := config_path(home)):
        return {}
    table = _read_toml(path)
    if table.pop("format", CONFIG_FORMAT) != CONFIG_FORMAT:
        raise UsageError(Message("config_other_format", path=path, format=CONFIG_FORMAT))
    config = _parsed(table, _KEYS, path)
    return config | {"tidy": _parsed(config.get("tidy", {}), _RULES, path, "tidy.")}


def _parsed(table: dict[str, Any], keys: _Keys, path: str, prefix: str = "") -> dict[str, Any]:
    config = {}
    for key, value in table.items():
        if key not in keys:
            unknown = Message("config_unknown_key", path=path, key=prefix + key, keys=tuple(keys))
            raise UsageError(unknown)
        name, parse = keys[key]
        try:
            config[name] = parse(value)
        except UsageError as error:
            wrong = Message("config_wrong_value", path=path, key=prefix + key, why=error.message)
            raise UsageError(wrong) from None
    return config


def _read_toml(path: str) -> dict[str, Any]:
    import tomllib

    try:
        with open(path, encoding="utf-8-sig", opener=regular) as file:
            text = file.read()
        return tomllib.loads(text)
    except OSError as error:
        raise UsageError(Message("config_unreadable", path=path, why=reason(error))) from None
    except UnicodeDecodeError:
        raise UsageError(Message("config_not_utf8", path=path)) from None
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"line (\d+)", str(error))
        lines = text.split("\n")[: int(number[1]) if number else None]
        setting = next((line for line in reversed(lines) if "=" in line), lines[-1])
        raise UsageError(
            Message("config_not_toml", path=path, line=setting.strip(), text=str(error))
        ) from None


def locate_home(given: PathLike | None) -> str:
    """The home that a command is about, whatever state its `config.toml` is in."""
    return find_home(given)


def known_homes() -> list[str]:
    """The default home, and those at the other places where DSH keeps one."""
    default = resolve_home(os.environ.get("DSH_HOME"), os.path.expanduser("~"))
    homes = filter(is_home, [default, *desktop_homes()])
    return list({os.path.realpath(home): plain(home) for home in homes}.values())


def homes_passed_over(home: str, is_given: bool, is_installing: bool) -> list[Problem]:
    """Whoever names no home may mean another, and so may one who equips a home that is unused."""
    is_unused = is_installing and not has_conversations(home)
    warnings = [Problem(Cause.WARNING, home, Message("home_unused"))] if is_unused else []
    if is_unused or not (is_given or os.environ.get("DSH_HOME", "").strip()):
        others = filter(has_conversations, other_homes(home))
        warnings += (Problem(Cause.WARNING, one, Message("other_home_in_use")) for one in others)
    return warnings
