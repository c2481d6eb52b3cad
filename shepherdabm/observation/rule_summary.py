"""A RuleFit's tables, in sentences."""

from collections.abc import Iterator

import pandas as pd

from shepherdabm.core.tracks import Units

UNSTATED = Units("length unit", "time unit")


def unstated(units: Units) -> Iterator[str]:
    """Said once, so that the figures that follow can stand bare."""
    if units.length == UNSTATED.length:
        per = "unit of time" if units.time == UNSTATED.time else units.time
        yield f"Distances are in the tracks' own unit, and speeds in that per {per}."


def errors(table: pd.DataFrame, units: Units) -> str:
    fitted, alone = table.iloc[0], table.iloc[1]
    if pd.isna(fitted["rmse"]):
        return "The tracks are too short to leave a part out, so the error is unknown."
    text = (
        f"On {fitted['left_out']} that were left out, predictions miss by "
        f"{_distance(fitted['rmse'], units)} (root mean square)"
    )
    if pd.isna(fitted["ratio"]):
        return f"{text}, and constant velocity does not miss."
    return (
        f"{text}: {fitted['ratio']:.2f} of constant velocity's error, against "
        f"{alone['ratio']:.2f} for an animal's own motion alone."
    )


def dog(flock: pd.DataFrame, responses: pd.DataFrame, units: Units) -> Iterator[str]:
    row = flock.set_index("trait").loc["dog_response"]
    if pd.isna(row["within"]):
        yield "No dog is tracked."
    if pd.isna(row["value"]):
        return
    near = f"within {_distance(row['within'], units)}"
    speed = "" if units.length == UNSTATED.length else f" {units.speed}"
    interval = f"95% interval {row['low']:.2g} to {row['high']:.2g}"
    if row["low"] <= 0 <= row["high"]:
        yield f"No response shows to a dog {near} ({interval}{speed})."
        return
    way = "away from" if row["value"] > 0 else "toward"
    yield (
        f"A dog {near} adds {row['value']:.2g}{speed} ({interval}) to the animals' speed "
        f"away from it{'' if row['value'] > 0 else ', so they are drawn to it'}."
    )
    curve = responses[responses["trait"] == "dog_response"].dropna()
    clear = curve["low"] > 0 if row["value"] > 0 else curve["high"] < 0
    # From the nearest distance at which it shows, to the first at which it no longer does
    reached = curve["distance"][clear & ((clear.cummax() & ~clear).cumsum() == 0)]
    if len(reached):
        beyond = curve["distance"][curve["distance"] > reached.max()]
        yield f"They move {way} it at {_distance(reached.max(), units)}, " + (
            f"and at {_distance(beyond.min(), units)} no response shows."
            if len(beyond)
            else "the furthest distance that was measured."
        )


def differences(flock: pd.DataFrame) -> Iterator[str]:
    names = flock["trait"].str.replace("_", " ")
    groups = {
        "The animals differ in {}.": flock["animals_differ"],
        "No difference between animals shows in {}.": flock["p_value"].notna()
        & ~flock["animals_differ"],
        "Withheld, because the tracks cannot show it: {}.": flock["value"].isna(),
    }
    for sentence, chosen in groups.items():
        if chosen.any():
            yield sentence.format(", ".join(names[chosen]))


def _distance(value: float, units: Units) -> str:
    stated = units.length != UNSTATED.length
    return f"{value:.3g} {units.length}" if stated else f"a distance of {value:.3g}"
