"""Why a report is in its event: the terms that weigh most in both."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from shimai.analysis import Analysis
from shimai.events.columns import Indices, columns_of
from shimai.events.linkage import Samples
from shimai.events.matrices import compact, heaviest
from shimai.events.neighbours import features_in
from shimai.events.regrouping import Regrouping

TERMS_NAMED = 4


def reasons_for(
    analyses: Sequence[Analysis], job: Regrouping, rows: Indices, labels: Indices, groups: Indices
) -> list[str]:
    """Report i is `rows[i]` of the job, and is compared with the others that have the label `groups[i]`."""
    if not len(rows):
        return []
    columns, features = compact(features_in(job.rows))
    others = Samples.of(labels, job.lots).beside(rows, groups)
    shared = heaviest(features[rows].multiply(others @ features).tocsr().sorted_indices(), TERMS_NAMED)
    reasons = []
    for analysis, (start, end) in zip(analyses, pairwise(shared.indptr), strict=True):
        terms = dict(zip(columns_of(analysis.features).tolist(), analysis.features, strict=True))
        ranked = columns[shared.indices[start:end][np.argsort(-shared.data[start:end], kind="stable")]]
        words = [terms[column] for column in ranked.tolist() if column in terms]
        reasons.append(f"shares {', '.join(words)}" if words else "")
    return reasons
