from . import datasets
from .errors import ConvergenceWarning, DataError
from .panel import Panel

__all__ = ["ConvergenceWarning", "DataError", "Panel", "datasets"]
