"""The heat, burst and state of an event or a story at a given time. Only activity up to that hour counts."""

from collections import deque
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from math import log2, sqrt
from typing import Literal

from msgspec import Struct

from shimai.events.records import Account, Event, Story
from shimai.hotspots.activity import REPRINT_WEIGHT, SECONDS_AN_HOUR

State = Literal["new", "rising", "steady", "fading", "dormant"]

# Last night's news is still on the board in the morning; the day before's has mostly gone.
HALF_LIFE_HOURS = 12
# The long memory that tells fresh news from what has been running all week.
MEMORY_HALF_LIFE_HOURS = 96
# With no new article both sums decay, so heat halves in this time: about eight hours.
COOLING_HOURS = 1 / (1.5 / HALF_LIFE_HOURS - 0.5 / MEMORY_HALF_LIFE_HOURS)
# One place's daily tally is expected, however many articles repeat it.
SERIES_WEIGHT = 0.2
# Bursts compare whole days, so that the quiet of the night is not taken for fading.
DAY_HOURS = 24
USUAL_DAYS = 7
# Added to the usual day's volume, so that an event with no past has a finite burst.
USUAL_FLOOR = 0.5
RISING_BURST = 1.5
FADING_BURST = 0.5
DORMANT_AFTER_HOURS = 72


class Heat(Struct, frozen=True, kw_only=True):
    value: float
    burst: float  # the last day's volume over that of the event's usual day
    state: State
    reports: int  # so far
    copies: int
    recent_reports: int  # in the last day


def heat_of(account: Account, now: datetime) -> Heat:
    """Before its first article an event is dormant, with no copies."""
    now_hours = hours_since_epoch(now)
    recent = earlier = 0.0
    reports = copies = recent_reports = 0
    idle = float("inf")
    for hour in account.activity:
        if hour.hour > now_hours:
            break
        idle = _age(hour.hour, now_hours)
        reports += hour.reports
        copies += hour.copies
        # Not the hour's weight: that falls as outlets repeat themselves, so an even pace would seem to fade.
        volume = hour.reports + REPRINT_WEIGHT * (hour.copies - hour.reports)
        if idle < DAY_HOURS:
            recent += volume
            recent_reports += hour.reports
        elif idle < DAY_HOURS * (1 + USUAL_DAYS):
            earlier += volume

    age = _age(account.activity[0].hour, now_hours) if copies else 0.0
    earlier_days = min(max(age / DAY_HOURS - 1, 1), USUAL_DAYS)
    burst = recent / (earlier / earlier_days + USUAL_FLOOR)
    return Heat(
        value=next(heat_curve(account, [now_hours])),
        burst=burst,
        state=_state(age, idle, burst, recent_reports),
        reports=reports,
        copies=copies,
        recent_reports=recent_reports,
    )


def heat_curve(account: Account, hours: Iterable[float]) -> Iterator[float]:
    """The heat at each of some ascending times, in hours since the epoch, in one pass over the activity."""
    coming = deque(account.activity)
    level = memory = 0.0
    summed_at = coming[0].hour if coming else 0
    for now_hours in hours:
        while coming and coming[0].hour <= now_hours:
            hour = coming.popleft()
            level = level * 0.5 ** ((hour.hour - summed_at) / HALF_LIFE_HOURS) + hour.weight
            memory = memory * 0.5 ** ((hour.hour - summed_at) / MEMORY_HALF_LIFE_HOURS) + hour.weight
            summed_at = hour.hour
        idle = _age(summed_at, now_hours)
        yield _value(account, level, memory) * 0.5 ** (idle / COOLING_HOURS)


def heat_rank(account: Account) -> float:
    """A figure that can be stored: it orders events by heat at any time after their last article.

    Heat is then 2 ** (rank - hours since the epoch / COOLING_HOURS). An event with no activity has 0.
    """
    if not account.activity:
        return 0.0
    last = account.activity[-1].hour + 0.5
    return log2(next(heat_curve(account, [last]))) + last / COOLING_HOURS


def is_routine(account: Account) -> bool:
    """Whether it is a routine series, or an event in one."""
    if isinstance(account, Story):
        return account.routine
    return isinstance(account, Event) and account.series is not None


def hours_since_epoch(time: datetime) -> float:
    return time.timestamp() / SECONDS_AN_HOUR


def time_of_hour(hour: float) -> datetime:
    return datetime.fromtimestamp(hour * SECONDS_AN_HOUR, UTC)


def _age(hour: float, now_hours: float) -> float:
    """An hour's articles are taken to have come in the middle of it."""
    return max(now_hours - hour - 0.5, 0.0)


def _value(account: Account, level: float, memory: float) -> float:
    freshness = level / memory if memory else 0.0  # 1 when all is new; an eighth at a constant pace
    return level * sqrt(freshness) * (SERIES_WEIGHT if is_routine(account) else 1.0)


def _state(age: float, idle: float, burst: float, recent_reports: int) -> State:
    if idle >= DORMANT_AFTER_HOURS:
        return "dormant"
    if age < DAY_HOURS:
        return "new"
    if burst >= RISING_BURST and recent_reports > 1:  # one follow-up after a silence is no revival
        return "rising"
    return "steady" if burst >= FADING_BURST else "fading"
