"""Running commands in this process."""

import json

from typer.testing import CliRunner

from shimai_app.cli.command_group import build_app


def shimai(*arguments):
    result = CliRunner().invoke(build_app(), arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows(*arguments):
    return [json.loads(line) for line in shimai(*arguments, "--json").splitlines()]
