"""A study as one HTML file that needs no network and holds no patient's row."""

from datetime import date
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from validation import wording
from validation.estimates import ENOUGH_EVENTS
from validation.report import plots
from validation.study import Study


def render(study: Study, *, day: date) -> str:
    environment = Environment(
        loader=PackageLoader(__name__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        count="{:,}".format,
        decimal=wording.decimal,
        percent=wording.percent,
        decimal_interval=wording.decimal_interval,
        percent_interval=wording.percent_interval,
        auc_text=wording.auc_text,
    )
    return environment.get_template("report.html").render(
        study=study,
        day=day,
        findings=wording.findings(study),
        enough_events=ENOUGH_EVENTS,
        plottable=plots.plottable,
        roc_plot=plots.roc,
        calibration_plot=partial(plots.calibration, threshold=study.subject.threshold),
        decision_plot=partial(plots.decision, threshold=study.subject.threshold),
    )
