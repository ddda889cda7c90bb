"""A title for each true event: the paper's first baseline, and the event's name in reports."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from shimai.evaluation.corpus import Text, tf_idf

Terms = Callable[[str], list[str]]

_DIGITS = re.compile(r"\d+")


def event_titles(texts: Sequence[Text], truth: Mapping[str, str], terms: Terms) -> dict[str, str]:
    """The label where it is a text about its articles, else the headline nearest to the event's centre."""
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for row, text in enumerate(texts):
        if text.id in truth:
            rows[truth[text.id]].append(row)
    # 事件1, 事件2 and so on are numbers, although 事件 is a word.
    are_numbered = 2 * len({_DIGITS.sub("", label) for label in rows}) <= len(rows)
    headlines = [terms(text.headline) for text in texts]
    weights = tf_idf(headlines).matrix
    titles = {}
    for label, members in rows.items():
        used = {term for row in members for term in (*headlines[row], *texts[row].words)}
        if not are_numbered and _is_about(terms(_DIGITS.sub(" ", label)), used):
            titles[label] = label
        else:
            own = weights[members]
            titles[label] = texts[members[(own @ own.sum(axis=0)).argmax()]].headline
    return titles


def display_names(titles: Mapping[str, str]) -> dict[str, str]:
    return {label: title if title == label else f"[{label}] {title}" for label, title in titles.items()}


def _is_about(label_terms: Sequence[str], used: set[str]) -> bool:
    return 2 * sum(term in used for term in label_terms) > len(label_terms)
