"""Derives a logistic model as Kennedy and Harrison (2006) derived theirs for acute coronary syndrome."""

import math
from dataclasses import dataclass

import numpy as np

from validation import calibration, discrimination, logistic
from validation.errors import DataError
from validation.estimates import Estimate, Flags, Floats, rarer_class
from validation.factors import Factors
from validation.outcomes import require_both_classes

FOLDS = 10
EXTREME_LOG_RATIO = 2.5
EVENTS_PER_COEFFICIENT = 10


@dataclass(frozen=True, kw_only=True)
class DerivationOptions:
    cutoff: float | None = None
    """Keep a yes/no factor only if its log10 likelihood ratio is beyond this."""
    positive_only: bool = False
    prevalence: float | None = None
    seed: int = 0


@dataclass(frozen=True)
class Equation:
    intercept: float
    coefficients: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Derivation(Equation):
    """The model fitted to all rows. Its performance is out of fold: no row is judged by a model that saw it."""

    auc: float
    auc_standard_error: float
    auc_100_thresholds: float
    auc_in_sample: float
    brier: float
    calibration_slope: Estimate | None
    patients: int
    events: int
    intercept_standard_error: float
    standard_errors: dict[str, float]
    log10_likelihood_ratios: dict[str, float]
    prevalence_correction: float
    """Already added to each intercept."""
    dropped: dict[str, str]
    folds: list[Equation]
    options: DerivationOptions
    cautions: list[str]


def log10_likelihood_ratio(present: Flags, events: Flags) -> float:
    """
    >>> log10_likelihood_ratio(np.array([True, False, False]), np.array([True, True, False]))
    2.5
    """
    in_cases, in_others = present[events].mean(), present[~events].mean()
    if not in_cases or not in_others:
        return EXTREME_LOG_RATIO if in_cases else -EXTREME_LOG_RATIO
    return math.log10(in_cases / in_others)


def derive(factors: Factors, events: Flags, outcome: str, options: DerivationOptions) -> Derivation:
    names = factors.names
    complete = np.isnan(factors.values).sum(axis=1) == 0
    cautions = [] if complete.all() else [_blank_rows(factors, complete)]
    x, y = factors.values[complete], events[complete]
    if rarer_class(y) < FOLDS and rarer_class(events) >= FOLDS:
        raise DataError(f"too few complete rows remain. {cautions[0]} Leave that column out with --exclude")
    require_both_classes(y, outcome)
    if rarer_class(y) < FOLDS:
        raise DataError(f"too few events for ten folds: {y.sum()} rows with {outcome} and {(~y).sum()} without")

    binary = np.asarray(np.isin(x, (0, 1)).all(axis=0))
    kept, ratios = _select(x, y, binary, options)
    if not kept:
        raise DataError("no column is left: each is the same in every row, or falls short of the cut-off")
    try:
        whole = logistic.fit(x[:, kept], y)
    except logistic.NoFitError:
        raise _no_fit(x[:, kept], y, [names[column] for column in kept], outcome) from None

    correction = 0.0
    if options.prevalence is not None:
        target, observed = logistic.log_odds(np.array([options.prevalence, y.mean()]))
        correction = float(target - observed)

    def equation(fit: logistic.Fit, columns: list[int]) -> Equation:
        intercept, *slopes = fit.coefficients.tolist()
        return Equation(intercept + correction, {names[column]: b for column, b in zip(columns, slopes, strict=True)})

    held_out = np.empty(len(y))
    folds, unstable = [], set[int]()
    for rows in np.array_split(np.random.default_rng(options.seed).permutation(len(y)), FOLDS):
        x_rest, y_rest = np.delete(x, rows, axis=0), np.delete(y, rows)
        require_both_classes(y_rest, outcome)
        selected, _ = _select(x_rest, y_rest, binary, options)
        fit, used = _fit_what_can_be_fitted(x_rest, y_rest, selected)
        unstable.update(set(selected) - set(used))
        held_out[rows] = logistic.risk(fit.log_odds(x[rows][:, used]))
        folds.append(equation(fit, used))

    if unstable:
        listed = ", ".join(names[column] for column in sorted(unstable))
        cautions.append(f"Some folds had to do without {listed}: a few rows decide the coefficient, so distrust it.")
    if rarer_class(y) < EVENTS_PER_COEFFICIENT * len(kept):
        cautions.append(f"Too few events ({rarer_class(y)}) for {len(kept)} coefficients: expect overfitting.")
    area = discrimination.auc(held_out, y)
    final = equation(whole, kept)
    intercept_error, *errors = np.sqrt(whole.covariance.diagonal()).tolist()
    return Derivation(
        final.intercept,
        final.coefficients,
        auc=area,
        auc_standard_error=discrimination.hanley_mcneil_error(area, int(y.sum()), int((~y).sum())),
        auc_100_thresholds=discrimination.grid_auc(held_out, y),
        auc_in_sample=discrimination.auc(logistic.risk(whole.log_odds(x[:, kept])), y),
        brier=calibration.brier(held_out, y).value,
        calibration_slope=calibration.slope(held_out, y),
        patients=len(y),
        events=int(y.sum()),
        intercept_standard_error=intercept_error,
        standard_errors=dict(zip(final.coefficients, errors, strict=True)),
        log10_likelihood_ratios={names[column]: ratio for column, ratio in ratios.items()},
        prevalence_correction=correction,
        dropped=factors.ignored
        | {
            name: "short of the cut-off" if column in ratios else "the same in every row"
            for column, name in enumerate(names)
            if column not in kept
        },
        folds=folds,
        options=options,
        cautions=cautions,
    )


def _select(x: Floats, y: Flags, binary: Flags, options: DerivationOptions) -> tuple[list[int], dict[int, float]]:
    """A measurement has no likelihood ratio, so it always stays."""
    varying = np.flatnonzero(np.ptp(x, axis=0)).tolist()
    ratios = {column: log10_likelihood_ratio(x[:, column] == 1, y) for column in varying if binary[column]}
    if options.cutoff is None:
        return varying, ratios
    strength = {column: ratio if options.positive_only else abs(ratio) for column, ratio in ratios.items()}
    return [column for column in varying if strength.get(column, math.inf) > options.cutoff], ratios


def _fit_what_can_be_fitted(x: Floats, y: Flags, columns: list[int]) -> tuple[logistic.Fit, list[int]]:
    """A rare factor can separate nine tenths of the rows though not all of them. That fold goes without it."""
    try:
        return logistic.fit(x[:, columns], y), columns
    except logistic.NoFitError:
        culprit = logistic.redundant_column(x[:, columns])
        if culprit is None:
            culprit = max(logistic.separating_columns(x[:, columns], y), default=len(columns) - 1)
        return _fit_what_can_be_fitted(x, y, columns[:culprit] + columns[culprit + 1 :])


def _no_fit(x: Floats, y: Flags, names: list[str], outcome: str) -> DataError:
    if (redundant := logistic.redundant_column(x)) is not None:
        return DataError(f"{names[redundant]} repeats what other columns hold; leave it out with --exclude")
    if columns := logistic.separating_columns(x, y):
        culprit = " with ".join(names[column] for column in columns)
        if len(columns) == 1 and np.isin(x[:, columns], (0, 1)).all():
            culprit += f" (in {x[:, columns].sum():,.0f} of {len(y):,} rows)"
        return DataError(
            f"separation: {culprit} predicts {outcome} without error for some rows, so no finite coefficient exists. "
            "Check those rows, add more, or leave the column out with --exclude"
        )
    return DataError(f"the fit did not settle in {logistic.MOST_ROUNDS} rounds: some columns are nearly the same")


def _blank_rows(factors: Factors, complete: Flags) -> str:
    worst = factors.names[int(np.isnan(factors.values).sum(axis=0).argmax())]
    return f"Left out: {(~complete).sum():,} of {len(complete):,} rows with a blank, most often in {worst}."
