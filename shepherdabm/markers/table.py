"""The one table of the markers, which the code, the docs and the page all read."""

import re
from typing import NamedTuple

from shepherdabm.core.tracks import Units


class Marker(NamedTuple):
    """One marker. Its `unit` is the model's, in metres and steps; `unit_in` gives a recording's."""

    number: int
    name: str
    lens: str  # "individual" traits, "role" in the group, "group" dynamics, or the user's "own"
    unit: str
    meaning: str
    depends_on_rate: bool | None  # even on a smooth path, in a window of one duration

    @property
    def time_power(self) -> int:
        """The power of time in the divisor of the unit."""
        return {"step": 1, "step²": 2, "step⁴": 4}.get(self.unit.partition("/")[2], 0)

    def unit_in(self, units: Units) -> str:
        """Such as "px/s" for "m/step"."""
        words = {"m": units.length, "step": units.time}
        return re.sub("[a-z]+", lambda word: words.get(word[0], word[0]), self.unit)

    def label(self, units: Units) -> str:
        """Its name in words, with its unit if it has one."""
        name = self.name.replace("_", " ")
        return f"{name} ({self.unit_in(units)})" if self.unit else name


_ROWS = """
net_speed | individual | m/step | How fast it gets from where it began to where it ends
goal_progress | individual | m/step | How fast it closes on the goal
speed_mean | individual | m/step | How fast it walks
speed_var | individual | m²/step² | How much its speed varies
heading_mean | individual | rad | Which way it heads on average
heading_var | individual | | How scattered its headings are, from 0 (straight) to 1
situation_awareness_mean | role | | How clear its view of the dog is, from 0 to 1 (open)
situation_awareness_var | role | | How much its view of the dog varies
predation_risk_mean | role | | How exposed it is: near the dog, with few sheep beside it
predation_risk_var | role | | How much its exposure varies
acceleration_mean | individual | m/step² | How hard it changes speed and direction
acceleration_var | individual | m²/step⁴ | How much its acceleration varies
overall_acceleration | individual | m/step² | Its summed acceleration (ODBA), a proxy for effort
turning_rate | individual | rad/step | How fast it turns
correlation_mean | group | | How well its heading matches its partners', at the best delay
correlation_var | group | | How much that match differs between partners
distance_mean | role | m | How far it is from its partners
distance_var | role | m² | How much the distances to its partners vary
distance_max | role | m | The furthest that it gets from a partner
distance_min | role | m | The nearest that it gets to a partner
synchronicity_mean | group | bit | How much the flock's centre leads it (above 0) or follows it
synchronicity_var | group | bit² | How much its tie to the flock's centre varies
net_transfer | role | bit | Information that it gives its partners, less what it takes
warping_mean | group | rad | How unlike its partners' its headings are, allowing for delays
warping_var | group | rad² | How much that unlikeness differs between partners
information_storage | individual | bit | How well its last turn predicts its next
dog_transfer | role | bit | Information that passes between it and the dog, both ways
effort_to_compress | individual | | How irregular its sequence of compass directions is
influence_rank | role | | Its rank by net influence on its partners (1 is lowest)
dog_transfer_rank | role | | Its rank by information shared with the dog (1 is lowest)
combined_rank | role | | The sum of its two ranks
net_influence | role | | How often it leads a partner, less how often it follows
flow_share_mean | group | | Flow from a partner's heading into its own, against noise
flow_share_var | group | | How much that share differs between partners
relative_flow_mean | group | | Signed flow from a partner, against all that changes its heading
relative_flow_var | group | | How much that flow differs between partners
lyapunov_mean | group | | Whether a swerve grows (above 0) or is corrected
lyapunov_var | group | | How much that differs between partners
noise_ratio_mean | group | | Turning that neither it nor a partner explains
noise_ratio_var | group | | How much that differs between partners
spectral_entropy | individual | | How many rhythms its heading holds, from 0 (one) to 1
heading_entropy | individual | bit | How evenly it uses the eight compass directions
"""

# These sum over frames, or ask what one frame says of the next.
_BY_RATE = {13, 21, 22, 23, *range(26, 42)}


def _marker(number: int, row: str) -> Marker:
    name, lens, unit, meaning = (cell.strip() for cell in row.split("|"))
    return Marker(number, name, lens, unit, meaning, number in _BY_RATE)


MARKERS = tuple(_marker(*row) for row in enumerate(_ROWS.strip().splitlines(), start=1))
MARKER_NAMES = tuple(marker.name for marker in MARKERS)
