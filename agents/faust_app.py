"""Faust with no broker. It relies on one of Faust's private names."""

import asyncio
from typing import Any

import faust
from faust.app import base


class QuietApp(faust.App):
    """It has no broker and no web server, and writes no file."""

    class BootStrategy(base.BootStrategy):
        enable_kafka = False
        enable_web = False

    def __init__(self, name: str, **settings: Any) -> None:
        loop = asyncio.get_running_loop()
        super().__init__(name, store="memory://", web_bind="127.0.0.1", loop=loop, **settings)

    def _create_directories(self) -> None:
        pass
