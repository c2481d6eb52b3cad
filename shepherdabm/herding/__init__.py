"""The Mesa model: sheep, dogs, and the agent that watches them."""

from shepherdabm.herding.dog import Dog
from shepherdabm.herding.dogs import ByHand, Furthest, Planner
from shepherdabm.herding.model import ShepherdModel
from shepherdabm.herding.observer import Observer
from shepherdabm.herding.sheep import Sheep

__all__ = ["ByHand", "Dog", "Furthest", "Observer", "Planner", "Sheep", "ShepherdModel"]
