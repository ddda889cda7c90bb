"""Phrase scores that are formulas: the paper's (§6.2), and the default in English."""

import numpy as np

from shimai.kgrank.keyterms import ADJECTIVE, NAME, NOUN, Floats, Keyterms
from shimai.kgrank.phrases import Phrases

# Named factors, each with a value for every phrase. A phrase's score is their product.
ScoreParts = dict[str, Floats]

# For English. In tokens: eq. 9 halves the score at the second word; here the opening words count about alike.
OPENING = 10
IN_TITLE = 3.0
# One word seldom says enough: "spill" against "oil spill". Yet readers search by name.
SINGLE_WORD, NAME_BONUS = 1 / 3, 1.5
ADJECTIVE_END = 0.25


def paper_score(keyterms: Keyterms, phrases: Phrases, ranks: Floats) -> ScoreParts:
    """Eq. 8 and 9."""
    return {
        "pagerank": keyterm_sums(ranks, keyterms, phrases),
        "frequency": phrases.counts * noun_phrases(keyterms, phrases),
        "position": 1 / (phrases.starts + 1),
    }


def keyterm_sums(values: Floats, keyterms: Keyterms, phrases: Phrases) -> Floats:
    """For each phrase, the sum of its keyterms' values."""
    running = np.zeros(len(keyterms.ids) + 1)
    (values[keyterms.ids] * (keyterms.ids >= 0)).cumsum(out=running[1:])
    return np.asarray(running[phrases.starts + phrases.lengths] - running[phrases.starts])


def noun_phrases(keyterms: Keyterms, phrases: Phrases) -> Floats:
    """The paper's candidates: 1 for a whole chain that ends in a noun, else 0."""
    ends_in_noun = keyterms.roles[phrases.shown + phrases.lengths - 1] >= NOUN
    return np.asarray((phrases.wholes > 0) & ends_in_noun, np.float64)


def english_score(
    keyterms: Keyterms, phrases: Phrases, ranks: Floats, idf: Floats, topic: Floats
) -> ScoreParts:
    """Rank and position, damped, times rarity, prominence and form. The last three arguments are by keyterm.

    Nothing here is fitted, as the project has no English labels of its own. The weights are round numbers.
    """

    def mean(values: Floats) -> Floats:
        """Eq. 8's sum favours the longest chain."""
        return keyterm_sums(values, keyterms, phrases) / phrases.lengths

    # A phrase is partly announced by its keyterms.
    place = np.sqrt((OPENING + phrases.starts) * (OPENING + mean(keyterms.firsts.astype(np.float64))))
    # A headline strings nouns together, so a run that it alone has must be a whole chain.
    is_unit = (phrases.lengths == 1) | (phrases.counts > 1) | (phrases.wholes > 0)
    last = keyterms.roles[phrases.shown + phrases.lengths - 1]
    is_single = (phrases.lengths == 1) & (keyterms.sizes[phrases.shown] == 1)
    form = np.where(is_single, np.where(last >= NAME, SINGLE_WORD * NAME_BONUS, SINGLE_WORD), 1)
    return {
        # Rank already grows with frequency, which eq. 9 counts again.
        "pagerank": np.sqrt(mean(ranks)),
        "position": np.sqrt(OPENING / place),
        "rarity": np.sqrt(mean(idf)),
        "topic": np.exp(mean(topic) / 2),
        "prominence": np.where(is_unit & (keyterms.sentences[phrases.starts] == 0), IN_TITLE, 1),
        # English tags do mark a noun phrase's bounds, so a phrase is as good as the times that it fills them.
        "wholeness": (phrases.wholes + 0.5) / (phrases.counts + 0.5),
        "form": form * np.where(last == ADJECTIVE, ADJECTIVE_END, 1),
    }
