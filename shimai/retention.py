"""Asking the owner to tend the archive: to remove old articles, or to group them all again."""

from msgspec import Struct

from shimai.events.corrections import Correction


class Prune(Struct, frozen=True, tag="prune"):
    before: float  # epoch seconds; a fixed instant, so that a replay removes no more


class Regroup(Struct, frozen=True, tag="regroup"):
    """A replay only costs the work again."""


Command = Correction | Prune | Regroup
