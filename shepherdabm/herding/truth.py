"""From what a model has kept of its run to the Truth."""

from shepherdabm.core.arrays import Array, to_xy
from shepherdabm.core.kinds import FINISHED, KINDS, team_situation
from shepherdabm.core.truth import Truth
from shepherdabm.herding.history import ChangeLog, Intentions
from shepherdabm.herding.mix import Mix, SheepType


def read_truth(
    mix: Mix,
    types: list[SheepType],
    birth_weights: Array,
    intentions: Intentions,
    log: ChangeLog,
    succeeded: bool | None,
) -> Truth:
    intentions.file_latest()
    situations = team_situation(intentions.situations.array)
    if succeeded:
        situations[-1] = FINISHED
    return Truth(
        situation_codes=situations,
        dog_aims=to_xy(intentions.aims.array),
        mode_codes=intentions.modes.array,
        mode_names=tuple(intentions.mode_codes),
        birth_kinds=tuple(each.kind for each in types),
        birth_weights=birth_weights.copy(),
        own_rule=tuple(each.kind for each in mix if each.has_own_rule),
        known=KINDS | {each.kind: each.weights for each in mix if each.kind not in KINDS},
        changes=tuple(log.changes),
        script=tuple(log.script),
    )
