"""From the ranker's own confidence to how often such a proposal is right."""

import numpy as np

from tagging.lattice import Floats, Ints, Mask
from tagging.proposals.counting import total
from tagging.proposals.ranker import Ranker
from tagging.proposals.segments import Segments

FOLDS = 3
LOG_ODDS = np.linspace(-8, 12, 81)  # the curve is kept at these points
# It is one of these, weighed by the evidence: a slope and a shift of the log odds, under a ceiling,
# since some answers are a reading that was never on offer.
SLOPE, SHIFT, CEILING = (
    each.reshape(-1, 1)
    for each in np.meshgrid(
        np.linspace(0.2, 2, 19), np.linspace(-2, 2, 21), 1 - np.geomspace(0.002, 0.3, 12)
    )
)
CURVES = CEILING / (1 + np.exp(-SLOPE * LOG_ODDS - SHIFT))
PRIOR = -(((SLOPE - 1) / 0.25) ** 2 + (SHIFT / 0.5) ** 2 + np.log((1 - CEILING) / 0.015) ** 2) / 2


def best_readings(segments: Segments, scores: Floats) -> tuple[Mask, Floats]:
    """The candidates in each site's best reading, and that reading's probability."""
    chosen, best = segments.best(scores)
    return chosen, np.exp(best - segments.posterior(scores)[1])


def calibrated(confidence: Floats, ranker: Ranker, taught: Mask, checks: Mask) -> Floats:
    """Each decision is tested against a ranker that has not learned from it.

    Conflicts that were picked for being hard say little about the rest, even at equal confidence.
    So, unless they are spot `checks`, they count for less the harder they were than the open ones.
    """
    table = ranker.table
    tested, correct = np.ones(len(taught)), np.zeros(len(taught), dtype=bool)
    fold = np.where(taught, np.cumsum(taught) % FOLDS, -1)
    for held in (fold == each for each in np.unique(fold[taught])):
        segments, rows = table.segments(held)
        chosen, chances = best_readings(segments, ranker.scores(taught=taught & ~held, rows=rows))
        proposed, found = (
            total(segments.site, each, len(chances)) for each in (chosen, chosen & table.true[rows])
        )
        tested[held] = chances
        correct[held] = (proposed == found) & (found == table.sites.answers[held])
    doubt_there = (1 - tested[taught]).sum() / max(1, taught.sum())
    likeness = min(1, (1 - confidence.mean()) / max(doubt_there, 1e-9)) ** 2
    weights = np.where(checks, 1, likeness) * taught
    right, wrong = (
        total(_nearest(tested), weights * each, len(LOG_ODDS)) for each in (correct, ~correct)
    )
    fit = PRIOR[:, 0] + np.log(CURVES) @ right + np.log1p(-CURVES) @ wrong
    curve = np.average(CURVES, axis=0, weights=np.exp(fit - fit.max()))
    return np.interp(_log_odds(confidence), LOG_ODDS, curve)


def _log_odds(chances: Floats) -> Floats:
    inside = np.clip(chances, *1 / (1 + np.exp(-LOG_ODDS[[0, -1]])))
    odds: Floats = np.log(inside / (1 - inside))
    return odds


def _nearest(chances: Floats) -> Ints:
    return np.searchsorted((LOG_ODDS[1:] + LOG_ODDS[:-1]) / 2, _log_odds(chances))
