"""From positions and markers to labels."""

from shepherdabm.recognition.attention import attention_points, interaction_shares
from shepherdabm.recognition.recogniser import Recogniser, load_recogniser
from shepherdabm.recognition.scenarios import FlockLabels, recognise_flocks
from shepherdabm.recognition.sheep import SheepReader
from shepherdabm.recognition.situations import SituationReader, classify_situations
from shepherdabm.recognition.teams import TeamReader

__all__ = [
    "FlockLabels",
    "Recogniser",
    "SheepReader",
    "SituationReader",
    "TeamReader",
    "attention_points",
    "classify_situations",
    "interaction_shares",
    "load_recogniser",
    "recognise_flocks",
]
