"""The rows of the evaluation's table, in order."""

from shepherdabm.core.kinds import TRAITS
from shepherdabm.experiments import dog_controls, sheep_controls
from shepherdabm.experiments.evaluation.trials import NEW_LAYOUTS, OTHER_DOGS

MEASURES = {  # the words for each, and which way is better
    "type": ("type, from a sheep's 50th reacting step", "higher"),
    "uncrowded too": ("the same, with A5 and A7 that have hardly been crowded", "higher"),
    "all": ("type, in every window from the start", "higher"),
    "alone": ("type, from one reacting window alone", "higher"),
    "alone, uncrowded too": ("the same, with A5 and A7 that are hardly crowded in it", "higher"),
    "sure": ("labels with confidence of 0.9 or more, at any time", "higher"),
    "covered": ("share of the first row that has such confidence", "higher"),
    "scenario": ("scenario, once every sheep has reacted for 50 steps", "higher"),
    "mixed": ("mixed or not, likewise", "higher"),
    **{
        trait: (f"median error of {trait.replace('_', ' ')} at step 1,000", "lower")
        for trait in TRAITS
    },
    "follows": ("dog repulsion from 1.0 to 1.9: past halfway within 150 reacting steps", "higher"),
    "relabelled": ("given another type's weights: relabelled within 60 reacting steps", "higher"),
    "stranger": ("weights 2.5, 1.0, 2.5 end as unfamiliar", "higher"),
    "10 sheep": ("type, with 10 sheep", "higher"),
    "100 sheep": ("type, with 100 sheep", "higher"),
    "other mix": ("type, in mixes outside the eleven", "higher"),
    "no scenario": ("scenario of those mixes is none", "higher"),
    **{layout: (f"type, with three dogs in {layout}", "higher") for layout in NEW_LAYOUTS},
    **{
        f"team {trait}": (f"median error of {trait.replace('_', ' ')} in those runs", "lower")
        for trait in TRAITS
    },
    **{f"type {dog}": (f"type, under {dog}", "higher") for dog in OTHER_DOGS},
    "noise 0.1": ("type, with 0.1 m of noise", "higher"),
    "noise 0.3": ("labels given, with 0.3 m of noise", "higher"),
    "too few": ("labels given, assuming 5 neighbours for 12", "higher"),
    "too many": ("labels given, assuming 19 neighbours for 12", "higher"),
    **{
        f"factor {f}": (f"collecting against driving, flock radius × {f}", "higher")
        for f in (0.7, 1, 1.5)
    },
    "no world": ("collecting against driving, with no goal and no world", "higher"),
    **{dog: (f"collecting against driving, under {dog}", "higher") for dog in OTHER_DOGS},
    "walls": ("collecting against driving, under three of Furthest among walls", "higher"),
    **{row: (row, better) for row, better in dog_controls.CONTROLS.items()},
    "false Furthest": ("collecting or driving, with the worst of those four for Furthest", "lower"),
    **{row: (row, better) for row, better in sheep_controls.CONTROLS.items()},
}
