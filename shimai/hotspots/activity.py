"""What was published on an event, hour by hour, and how much each hour counts toward heat."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib.resources import files

from shimai.events.records import Hour, Member

SECONDS_AN_HOUR = 3600
# A reprint shows that news is spreading, but adds no second witness.
REPRINT_WEIGHT = 0.15
# Opinion follows the news; it is no sign that something has happened.
COMMENTARY_WEIGHT = 0.3
# An outlet's nth article counts 0.2 + 0.8 / n, so its thirty count for less than ten outlets' one each,
# and in a crawl of a single site a large event still outweighs a small one.
REPEATED_WEIGHT = 0.2
# After a quiet spell an outlet's return to an event is news again.
REPETITION_HALF_LIFE_HOURS = 24


def activity_of(members: Iterable[Member], headlines: Mapping[str, str] | None = None) -> list[Hour]:
    """The event's active hours, oldest first. `headlines` is by article id and may lack any of them.

    An article's weight depends only on earlier ones, so the past of an event holds when it grows.
    """
    headlines = headlines or {}
    said: dict[str, tuple[float, float]] = {}  # by outlet: how much it has said, and when it last spoke
    hours: dict[int, Hour] = {}
    for member in sorted(members, key=lambda member: (member.moment, member.number)):
        is_report = member.copy_of is None
        worth = 1.0 if is_report else REPRINT_WEIGHT
        if is_commentary(headlines.get(member.id, "")):
            worth *= COMMENTARY_WEIGHT
        earlier, spoke_at = said.get(member.outlet, (0.0, member.moment))
        earlier *= 0.5 ** ((member.moment - spoke_at) / SECONDS_AN_HOUR / REPETITION_HALF_LIFE_HOURS)
        said[member.outlet] = (earlier + worth, member.moment)
        weight = worth * (REPEATED_WEIGHT + (1 - REPEATED_WEIGHT) / (1 + earlier))

        index = int(member.moment // SECONDS_AN_HOUR)
        hour = hours.get(index) or Hour(index, 0, 0, 0.0)
        hours[index] = Hour(index, hour.reports + is_report, hour.copies + 1, round(hour.weight + weight, 6))
    return list(hours.values())


@lru_cache(maxsize=1000)  # a title, a timeline and the activity ask of the same headlines
def is_commentary(headline: str) -> bool:
    return _commentary_cues().search(headline) is not None


@cache
def _commentary_cues() -> re.Pattern[str]:
    lines = files(__package__).joinpath("commentary.txt").read_text(encoding="utf-8").splitlines()
    return re.compile("|".join(line for line in lines if line and not line.startswith("#")), re.IGNORECASE)
