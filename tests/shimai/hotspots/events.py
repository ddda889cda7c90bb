"""Events and stories with a chosen pattern of publication. Times are in hours after START."""

from datetime import UTC, datetime, timedelta
from functools import partial

from shimai.events.records import Event, Member, Story
from shimai.hotspots.activity import activity_of

START = datetime(2024, 5, 1, tzinfo=UTC)


def at(hours):
    return START + timedelta(hours=hours)


def _account(record, its_id, hours, *, outlet=None, headline="", reprinted=False, **fields):
    """One article at each of the hours, each from its own outlet unless one is named."""
    members = [
        Member(n, str(n), at(hour).timestamp(), outlet or f"outlet {n}", "0" if reprinted and n else None)
        for n, hour in enumerate(hours)
    ]
    return record(
        id=its_id,
        title=fields.pop("title", its_id),
        reports=sum(member.copy_of is None for member in members),
        copies=len(members),
        outlets=len({member.outlet for member in members}),
        first_at=at(min(hours)),
        last_at=at(max(hours)),
        activity=activity_of(members, {member.id: headline for member in members}),
        **fields,
    )


event, story = partial(_account, Event), partial(_account, Story)


def spread(count, first, last):
    return [first + (last - first) * n / count for n in range(count)]
