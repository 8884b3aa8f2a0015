from . import datasets
from .errors import ConvergenceWarning, DataError
from .evaluation import compare
from .fit import Fit, load
from .hidden import HiddenMarkov, MostFrequent
from .markov import Markov
from .models import GEP, HGEP
from .panel import Panel
from .reading import read_panel

__all__ = [
    "ConvergenceWarning",
    "DataError",
    "Fit",
    "HiddenMarkov",
    "Markov",
    "GEP",
    "HGEP",
    "MostFrequent",
    "Panel",
    "compare",
    "datasets",
    "load",
    "read_panel",
]
