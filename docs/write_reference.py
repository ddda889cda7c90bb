"""python -m docs.write_reference: writes reference.md from the commands, the settings classes and the API."""

import importlib
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin
from unittest.mock import Mock

import typer
from pydantic_settings import BaseSettings

from shimai_app.cli.command_group import build_app
from shimai_app.web.app import create_app

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "reference.md"

TEMPLATE = """\
# Reference

This page is written from the code by `python -m docs.write_reference`.

## Commands

`shimai COMMAND --help` gives a command's options, its rules and the fields that `--json` writes.

{commands}

## Settings

Settings are environment variables, and none is required. Defaults are in brackets.

{settings}

## HTTP API

A running server describes every parameter at `/docs`, and every answer at `/openapi.json`.
[Formats](formats.md#http) has the errors.

{endpoints}
"""

# No settings class reads these.
OTHER_SETTINGS = [
    "- `SHIMAI_DATA` (`./shimai-data`): The data folder, as `--data`.",
    "- `SHIMAI_KIBANA_URL`: Where `shimai kibana` installs the dashboards.",
    "- `SHIMAI_TOKEN`: What the API asks for; at least 16 characters.",
    "- `SHIMAI_WATCH`: Up to 20,000 characters of rules, each of which becomes a watch.",
]


def reference() -> str:
    return TEMPLATE.format(
        commands="\n".join(_commands()),
        settings="\n".join(sorted([*_settings(), *OTHER_SETTINGS])),
        endpoints="\n".join(_endpoints()),
    )


def _commands() -> Iterator[str]:
    root: Any = typer.main.get_command(build_app())
    for name, command in sorted(root.commands.items()):
        actions = "|".join(getattr(command, "commands", ()))
        yield f"- `{f'{name} {actions}'.strip()}`: {_first_sentence(command.help)}"


def _settings() -> Iterator[str]:
    for kind in _settings_classes():
        for name, field in kind.model_fields.items():
            variable = f"{kind.model_config['env_prefix']}{name.upper()}"
            if not field.description:
                raise ValueError(f"{variable} has no description")
            has_default = not field.is_required() and (field.default or field.default is False)
            default = f" (`{field.default}`)".replace("False", "false") if has_default else ""
            choices = ", ".join(f"`{choice}`" for choice in _choices(field.annotation))
            yield f"- `{variable}`{default}: {field.description}" + (f" One of {choices}." if choices else "")


def _settings_classes() -> list[type[BaseSettings]]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    return [
        getattr(importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts)), name)
        for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
        for path in (ROOT / package).rglob("*.py")
        for name in re.findall(r"^class (\w+)\(BaseSettings\)", path.read_text("utf-8"), re.MULTILINE)
    ]


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]


def _endpoints() -> Iterator[str]:
    for path, operations in create_app(Mock()).openapi()["paths"].items():
        for method, operation in operations.items():
            yield f"- `{method.upper()} {path}`: {_first_sentence(operation['description'])}"


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=\.)\s", text)[0]


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
