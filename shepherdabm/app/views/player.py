"""The timeline."""

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.app.views.common import View
from shepherdabm.app.views.progress import clock
from shepherdabm.core.palette import SITUATION_COLOURS
from shepherdabm.herding.dogs import STEERING

COLUMNS = 1200  # of a ribbon; a longer run is sampled
MARKS = 200  # places on the timeline that can hold an event


def player_view(session: Session) -> View:
    truth, n_frames = session.truth, session.last + 1
    ribbons = {"True": truth.situation_codes} if truth else {}
    ribbons["Recognised"] = session.analysis.findings.situation
    # A live run's axis doubles when it must, so that what is drawn stays still in between.
    growing = session.model and session.model.running
    span = 500 << (n_frames // 500).bit_length() if growing else n_frames
    spacing, n_columns = span // MARKS + 1, -(-n_frames * min(span, COLUMNS) // span)
    columns = np.arange(n_columns) * span // min(span, COLUMNS)

    changes = truth.changes if truth else ()

    def marks(frames: object) -> list[int]:
        return (np.flatnonzero(np.bincount(np.array(frames, int) // spacing)) * spacing).tolist()

    return {
        "run": session.run,
        "frame": session.frame,
        "last": session.last,
        "span": span,
        "ended": session.ended,
        "clock": clock(session),
        "ribbons": [(name, codes[columns].tobytes()) for name, codes in ribbons.items()],
        "situations": list(SITUATION_COLOURS.items()),
        "events": marks(session.totals.relabelled.array[:, 0]),
        "changes": marks([change.step for change in changes if change.name not in STEERING]),
    }
