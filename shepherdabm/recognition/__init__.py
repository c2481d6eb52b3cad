"""From positions and markers to labels."""

from shepherdabm.recognition.recogniser import Recogniser, load_recogniser
from shepherdabm.recognition.situations import SituationReader, classify_situations

__all__ = ["Recogniser", "SituationReader", "classify_situations", "load_recogniser"]
