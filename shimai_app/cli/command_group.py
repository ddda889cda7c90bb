"""The commands, gathered into one."""

import importlib
import os
import pkgutil
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from shimai_app.cli import commands

# What shells report for Ctrl-C, and for a reader that has gone.
INTERRUPTED, UNREAD = 130, 141


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        # Caught here, because Typer would swallow both before `main` saw them.
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except KeyboardInterrupt:
            print("shimai: interrupted. Nothing stored is lost; run it again to go on.", file=sys.stderr)
            sys.exit(INTERRUPTED)
        except BrokenPipeError:
            # The reader, such as `head`, has what it wanted. Python would complain when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(UNREAD)
        return result


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
        help="Group news into real-world events, with keyphrases and suggested queries.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        app.add_typer(importlib.import_module(module.name).app)
    return app
