"""Maximum-likelihood logistic regression, by statsmodels, and the checks that a maximum exists."""

import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, logit

from validation.errors import missing_extra
from validation.estimates import Estimate, Flags, Floats, normal

MOST_ROUNDS = 50
LARGEST_VARIANCE = 1e10
"""A coefficient that separation is pushing to infinity passes this long before the search seems to settle."""
SMALLEST_RISK = 1e-9


class NoFitError(ArithmeticError):
    """The likelihood has no single maximum: the outcome is separated, or a column repeats others."""


@dataclass(frozen=True)
class Fit:
    coefficients: Floats
    """The intercept first."""
    covariance: Floats

    def estimate(self, term: int) -> Estimate:
        return normal(self.coefficients[term], np.sqrt(self.covariance[term, term]))

    def log_odds(self, predictors: Floats) -> Floats:
        return with_intercept(predictors) @ self.coefficients


def log_odds(risks: Floats) -> Floats:
    """Finite even for a risk that was rounded to 0 or 1."""
    return np.asarray(logit(np.clip(risks, SMALLEST_RISK, 1 - SMALLEST_RISK)))


def risk(log_odds: Floats) -> Floats:
    return np.asarray(expit(log_odds))


def with_intercept(predictors: Floats) -> Floats:
    return np.column_stack([np.ones(len(predictors)), predictors])


def fit(predictors: Floats, events: Flags, *, offset: Floats | None = None) -> Fit:
    """Fit an intercept and a coefficient per column.

    >>> fit(np.empty((4, 0)), np.array([True, False, False, False])).coefficients.round(4)
    array([-1.0986])
    """
    try:
        from statsmodels.discrete.discrete_model import Logit
    except ImportError:
        raise missing_extra("Fitting a model") from None

    design = with_intercept(predictors)
    # Columns of like size make the rank test and the stopping rule independent of units.
    scale = np.abs(design).max(axis=0)
    if not scale.all() or np.linalg.matrix_rank(design := design / scale) < design.shape[1]:
        raise NoFitError
    model = Logit(events.astype(float), design, offset=offset, check_rank=False, hasconst=True)
    start = np.zeros(design.shape[1])
    # statsmodels only warns of separation, and not of every kind, so the result is checked instead.
    # Its own callback would look for that at every step.
    search = partial(model.fit, disp=False, callback=lambda coefficients: None)
    with warnings.catch_warnings(action="ignore"):
        try:
            if offset is not None:  # it can put the start so far out that Newton's method would overshoot
                start = search(start, method="bfgs", skip_hessian=True).params
            result = search(start, method="newton", maxiter=MOST_ROUNDS, ridge_factor=0)
            covariance = result.cov_params()
        except (np.linalg.LinAlgError, ValueError):
            raise NoFitError from None
    variances = covariance.diagonal()
    if not result.mle_retvals["converged"] or not ((variances > 0) & (variances < LARGEST_VARIANCE)).all():
        raise NoFitError
    return Fit(result.params / scale, covariance / np.outer(scale, scale))


def fit_intercept(offset: Floats, events: Flags) -> Fit:
    return fit(np.empty((len(events), 0)), events, offset=offset)


def redundant_column(predictors: Floats) -> int | None:
    """The first column that the intercept and the columns before it already determine."""
    design = with_intercept(predictors)
    design /= np.maximum(np.abs(design).max(axis=0), np.finfo(float).tiny)
    return next((n - 1 for n in range(1, design.shape[1]) if np.linalg.matrix_rank(design[:, : n + 1]) <= n), None)


def separating_columns(predictors: Floats, events: Flags) -> list[int]:
    """A set of columns, none of them spare, that predicts the outcome without error for some rows."""
    if not _separated(predictors, events):
        return []
    needed = list(range(predictors.shape[1]))
    for column in reversed(needed.copy()):
        others = [other for other in needed if other != column]
        if _separated(predictors[:, others], events):
            needed = others
    return needed


def _separated(predictors: Floats, events: Flags) -> bool:
    """Whether some direction puts no row on the wrong side, and at least one on the right side."""
    from scipy.optimize import linprog

    signed = np.unique(with_intercept(predictors) * np.where(events, 1.0, -1.0)[:, None], axis=0)
    signed /= np.maximum(np.abs(signed).max(axis=0), np.finfo(float).tiny)
    best = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1))
    return bool(best.success and -best.fun > 1e-6)
