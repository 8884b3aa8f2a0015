from . import datasets, report
from .errors import ConvergenceWarning, DataError
from .evaluation import compare
from .fit import Fit, load
from .hidden import HiddenMarkov, MostFrequent
from .markov import Markov
from .models import GEP, HGEP
from .panel import Panel
from .priors import Prior
from .reading import read_panel

__all__ = [
    "GEP",
    "HGEP",
    "ConvergenceWarning",
    "DataError",
    "Fit",
    "HiddenMarkov",
    "Markov",
    "MostFrequent",
    "Panel",
    "Prior",
    "compare",
    "datasets",
    "load",
    "read_panel",
    "report",
]
