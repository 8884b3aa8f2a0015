from . import datasets
from .errors import ConvergenceWarning, DataError
from .evaluation import compare
from .hidden import HiddenMarkov, MostFrequent
from .markov import Markov
from .panel import Panel
from .reading import read_panel

__all__ = [
    "ConvergenceWarning",
    "DataError",
    "HiddenMarkov",
    "Markov",
    "MostFrequent",
    "Panel",
    "compare",
    "datasets",
    "read_panel",
]
