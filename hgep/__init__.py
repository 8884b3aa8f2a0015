from . import datasets
from .errors import ConvergenceWarning, DataError
from .panel import Panel
from .reading import read_panel

__all__ = ["ConvergenceWarning", "DataError", "Panel", "datasets", "read_panel"]
