"""A story's title: the matter that runs through it, and whose it is. Any one headline tells only a turn."""

from collections.abc import Sequence

from shimai.analysis import Keyphrase
from shimai.events.records import KeyElement
from shimai.text.chinese.countries import listed_countries
from shimai.text.chinese.spellings import is_role
from shimai.text.repeats import bare_form

# A phrase that scores less than this share of the best is a side of the matter.
LEAST_SCORE = 0.25
# A longer phrase says more, up to this many characters.
TELLING_LENGTH = 6


def matter_of(keyphrases: Sequence[Keyphrase], elements: Sequence[KeyElement]) -> str | None:
    """None if its reports agree on no phrase but names."""
    actors = {bare_form(name) for each in elements if each.kind != "name" for name in (each.name, *each.other_names)}

    def is_actor(form: str) -> bool:
        return form in actors or form.removesuffix("市").removesuffix("省") in actors or bool(listed_countries(form))

    phrases = [(bare_form(phrase.text), phrase) for phrase in keyphrases if phrase.score >= LEAST_SCORE]
    whose = [phrase.text for form, phrase in phrases if is_actor(form)]
    matters = [(form, phrase) for form, phrase in phrases if not (is_actor(form) or is_role(form))]
    if not matters:
        return None
    form, matter = max(matters, key=lambda pair: pair[1].score * min(len(pair[0]), TELLING_LENGTH))
    if not whose or any(actor in form for actor in actors) or listed_countries(form[:2]):
        return matter.text
    return f"{whose[0]}{' ' if matter.text[0].isascii() else ''}{matter.text}"
