"""The six classical learners of Kasai et al. 2019, section 5.2, with scikit-learn's defaults."""

from typing import Any

import numpy as np
from scipy.special import logit as log_odds
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from er_core.core.arrays import Floats, Ints

LEARNERS: dict[str, Any] = {
    "decision tree": lambda seed: DecisionTreeClassifier(random_state=seed),
    "SVM": lambda seed: SVC(),
    "random forest": lambda seed: RandomForestClassifier(random_state=seed),
    "naive Bayes": lambda seed: GaussianNB(),
    "logistic regression": lambda seed: LogisticRegression(max_iter=1000),
    "linear regression": lambda seed: LinearRegression(),
}


def standardised(features: Floats) -> Floats:
    """Columns of mean 0 and variance 1, with a blank at the mean. It needs no labels, so every pair may take part."""
    return make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler()).fit_transform(features)


def logits(learner: str, known: Floats, label: Ints, unknown: Floats, seed: int) -> Floats:
    """A score for each row of `unknown`, above 0 for a match. With nothing to learn, all get the majority label."""
    if len(np.unique(label)) < 2 or not np.ptp(known, axis=0).any():
        return np.full(len(unknown), 1.0 if 2 * label.sum() > len(label) else -1.0)
    fitted = LEARNERS[learner](seed).fit(known, label)
    if hasattr(fitted, "decision_function"):
        return fitted.decision_function(unknown)
    share = fitted.predict_proba(unknown)[:, 1] if hasattr(fitted, "predict_proba") else fitted.predict(unknown)
    return log_odds(share.clip(1e-6, 1 - 1e-6))
