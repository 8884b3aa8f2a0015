from .errors import ConvergenceWarning, DataError

__all__ = ["ConvergenceWarning", "DataError"]
