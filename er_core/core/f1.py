"""Precision, recall and F1."""


def scores(right: float, found: float, true: float) -> dict[str, float]:
    """Precision, recall and F1, from how many pairs were rightly found, found, and true."""
    return {
        "precision": right / found if found else 1.0,
        "recall": right / true if true else 1.0,
        "f1": 2 * right / (found + true) if found + true else 1.0,
    }
