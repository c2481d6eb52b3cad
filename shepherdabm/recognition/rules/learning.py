"""One pass over the recordings, a few frames at a time, which keeps only sums of products."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array, chunks
from shepherdabm.core.checks import InputError
from shepherdabm.core.progress import progress_bar
from shepherdabm.recognition.rules.blocks import Piece, cut
from shepherdabm.recognition.rules.circumstances import choose_circumstances
from shepherdabm.recognition.rules.forecast import ROWS_AT_ONCE, Forecast, Forecaster
from shepherdabm.recognition.rules.responses import Moments, Responses, fit_responses
from shepherdabm.recognition.rules.senses import Clock, Paths, Senses
from shepherdabm.recognition.rules.terms import choose_terms

SAMPLE = 10_000  # positions from which the rule's form is chosen
FEWEST_FRAMES = 16  # at once, so that adding to each animal's sums is not most of the work


class Rule(NamedTuple):
    """What was learned. `errors` come from `n_predictions` in folds that were left out."""

    responses: Responses
    forecast: Forecast
    errors: Array
    n_predictions: int
    n_recordings: int  # that had anything to learn from


def learn_rule(recordings: Sequence[Paths], n_animals: int, clock: Clock, progress: bool) -> Rule:
    """The rule's form is chosen on a sample, and then fitted to every frame that can be used."""
    usable = {
        span: [_usable(paths.flock, span) for paths in recordings]
        for span in {clock.span, clock.reaction}
    }
    starts = [np.flatnonzero(rows.any(axis=1)) for rows in usable[clock.span]]
    if not any(map(len, starts)):
        raise InputError(
            f"no animal moves and is tracked at three times a horizon of {clock.horizon:g} apart: "
            "give longer tracks or a shorter horizon"
        )

    def velocities(number: int, frames: Array, span: int) -> Array:
        flock = recordings[number].flock
        ahead = (flock[frames + span] - flock[frames]) / (span * clock.dt)
        return np.where(usable[span][number][frames], ahead, np.nan)

    def sense(number: int, frames: Array) -> tuple[Senses, Array]:
        return Senses(recordings[number], frames, clock), velocities(number, frames, clock.reaction)

    sizes = (len(f) * len(paths.animals) for paths, f in zip(recordings, starts, strict=True))
    every = -(-sum(sizes) // SAMPLE)
    sample = [sense(number, frames[::every]) for number, frames in enumerate(starts) if len(frames)]
    terms = choose_terms(sample)
    circumstances = choose_circumstances(sample, terms)

    pieces = cut(starts, clock.span)
    moments = Moments.empty(pieces[-1].block + 1, n_animals, circumstances.n_columns, terms)
    counts = np.zeros(n_animals)
    forecaster = Forecaster(clock, terms, pieces[-1].fold + 1, n_animals)
    batches = progress_bar("fitting", _batches(pieces, recordings), shown=progress, unit="batch")
    for number, frames, block, fold in batches:
        animals = recordings[number].animals
        senses, ahead = sense(number, frames)
        rule = terms.columns(senses)
        columns = np.concatenate([circumstances.columns(senses, rule), rule, [ahead]])
        columns[:, np.isnan(ahead)] = 0
        moments.add(block, animals, columns)
        counts[animals] += np.isfinite(ahead).sum(axis=0)
        forecaster.add(fold, animals, senses, rule, velocities(number, frames, clock.span))
    return Rule(
        fit_responses(moments, counts, terms),
        forecaster.forecast(),
        forecaster.errors(),
        int(forecaster.counts.sum()),
        len({piece.recording for piece in pieces}),
    )


def _batches(pieces: list[Piece], recordings: Sequence[Paths]) -> list[Piece]:
    """The pieces, cut to the frames that are worked on at once."""
    sizes = [max(ROWS_AT_ONCE // len(paths.animals), FEWEST_FRAMES) for paths in recordings]
    return [
        piece._replace(frames=piece.frames[some])
        for piece in pieces
        for some in chunks(len(piece.frames), sizes[piece.recording])
    ]


def _usable(flock: Array, span: int) -> Array:
    """(T, N) tracked now and `span` frames either way, and yet to stop for good, as in a pen."""
    present = np.isfinite(flock)
    usable = np.zeros_like(present)
    usable[span:-span] = present[: -2 * span] & present[span:-span] & present[2 * span :]
    last = flock[len(flock) - 1 - present[::-1].argmax(axis=0), np.arange(flock.shape[1])]
    return usable & np.logical_or.accumulate((present & (flock != last))[::-1])[::-1]
