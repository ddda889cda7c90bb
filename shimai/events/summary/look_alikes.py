"""Which of the events that an event's phrases also find are really like it, and what tells them apart."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from math import hypot

from shimai.events.records import Event, LookAlike
from shimai.suggest.event_terms import form_of

LOOK_ALIKES = 3
# The cosine of two look-alikes' features, or of their key elements, passes this. An event that is found
# only because a long report of it mentions ours does not.
ALIKE_FEATURES, ALIKE_ELEMENTS = 0.15, 0.3
TELLING_PHRASES = 4
# So steep that the heaviest feature alone (地震) makes two events alike.
RANK_DECAY = 0.65


def look_alikes_of(event: Event, found: Iterable[Event]) -> list[LookAlike]:
    alike = islice((other for other in found if _is_alike(event, other)), LOOK_ALIKES)
    return [
        LookAlike(other.id, other.title, _only_in(event, other), _only_in(other, event)) for other in alike
    ]


def _is_alike(event: Event, other: Event) -> bool:
    if _cosine(event.features, other.features) >= ALIKE_FEATURES:
        return True
    ours, theirs = ([element.name for element in one.key_elements] for one in (event, other))
    return _cosine(ours, theirs) >= ALIKE_ELEMENTS


def _cosine(ours: list[str], theirs: list[str]) -> float:
    weights = _by_rank(*theirs)
    return sum([weight * weights[term] for term, weight in _by_rank(*ours).items() if term in weights])


@lru_cache(maxsize=1000)
def _by_rank(*terms: str) -> dict[str, float]:
    """A vector of unit length. Weights go by rank, so that a record alone gives them."""
    weights = [(rank + 1.5) ** -RANK_DECAY for rank in range(len(terms))]
    length = hypot(*weights)
    return {form_of(term): weight / length for term, weight in zip(terms, weights, strict=True)}


def _only_in(event: Event, other: Event) -> list[str]:
    said = " ".join(
        [
            other.title,
            *(phrase.text for phrase in other.keyphrases),
            *(element.name for element in other.key_elements),
            *other.features,
        ]
    )
    return [phrase.text for phrase in event.keyphrases if phrase.text not in said][:TELLING_PHRASES]
