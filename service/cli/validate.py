"""`cardiac-cds validate`: how a model's risks compare with what happened."""

from dataclasses import replace
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

import click

from service.cli import analysis
from service.cli.options import config_option


@click.command("validate")
@click.argument("scores", type=analysis.FILE)
@analysis.join_options
@analysis.outcome_option
@click.option("--model", "model_id", metavar="ID", help="The model to judge.")
@click.option("--risk", metavar="COLUMN", help="Judge any column of risks, or with --model another of its outputs.")
@click.option("--percent", is_flag=True, help="The --risk column runs from 0 to 100.")
@click.option("--parameters", type=analysis.FILE, help="Score the rows with a file from recalibrate or refit.")
@click.option("--threshold", type=analysis.share, help="Count the events missed under this risk. [default: the cards']")
@click.option(
    "--out",
    type=analysis.FILE,
    default="validation.html",
    show_default=True,
    help="The report. Its figures go beside it, in a .json file.",
)
@analysis.json_option
@config_option
def command(
    scores: Path,
    outcomes: Path | None,
    id_column: str | None,
    outcome: str | None,
    model_id: str | None,
    risk: str | None,
    percent: bool,
    parameters: Path | None,
    threshold: float | None,
    out: Path,
    as_json: bool,
    config: Path | None,
) -> None:
    """Compare risks with observed outcomes, in an HTML report.

    SCORES is CSV or Parquet: the rows of cohort or report --out, or a table of a model's inputs.
    """
    from riskmodels.parameters import load
    from validation.errors import missing_extra
    from validation.outcomes import OutcomeSource, find_outcomes
    from validation.predictions import column_risks, model_risks, score_columns
    from validation.printouts import study_text
    from validation.study import Subject, conduct
    from validation.tables import read_table

    if out.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("--out must end in .html; the JSON is written beside it")
    figures_path = out.with_suffix(".json")
    analysis.protect([scores, outcomes, parameters, config], [out, figures_path])
    if figures_path.exists() and not _holds_study(figures_path):
        raise click.ClickException(f"{figures_path} holds something else, and would be lost; choose another --out")
    with analysis.plain_errors():
        if not find_spec("matplotlib"):
            raise missing_extra("The report")
        model = analysis.find_model(model_id) if model_id else None
        if parameters:
            local = load(parameters)
            if model and model.id != local.id:
                raise click.UsageError(f"{parameters} holds parameters for {local.id}, not {model.id}")
            model = local
        output = risk or "risk"
        own = [risk, f"{risk}.high"] if risk and not parameters else []
        modeled = score_columns(model, output) if model and (output in model.outputs or risk is None) else []
        if not (own or modeled):
            raise click.UsageError("say what to judge: --model ID, --parameters FILE or --risk COLUMN")
        table = read_table(scores, [*own, *modeled])
        # The service decides by a model's main risk alone.
        main_risk = output == "risk" or not modeled
        usual, role = analysis.service_threshold(model, config) if model and main_risk else (None, "")
        subject = Subject(
            title=output,
            threshold=threshold or usual,
            threshold_role=role if usual and threshold in (None, usual) else "threshold",
        )
        if model is None or any(column in table for column in own):
            scored = column_risks(table, output, percent=percent)
        else:
            if percent:
                raise click.UsageError("--percent goes with a --risk column of your own")
            scored = model_risks(table, model, output, afresh=parameters is not None)
            subject = replace(
                subject,
                title=model.title,
                model=model.id,
                predicts=model.outputs[output].label,
                provenance_note=model.provenance_note if scored.version == model.version else None,
                version=scored.version,
            )
        source = OutcomeSource(file=outcomes, column=outcome, id_column=id_column)
        study = conduct(subject, scored, find_outcomes(scored.table, source))

    from validation.report import render

    figures = analysis.json_text(study)
    analysis.write_whole({out: render(study, day=datetime.now().astimezone().date()), figures_path: figures})
    click.echo(figures.rstrip() if as_json else study_text(study))
    click.echo(f"\nWrote {out} and {figures_path}", err=True)


def _holds_study(path: Path) -> bool:
    """The user names only the report, so the file beside it might be their parameters."""
    try:
        return b'"subject"' in path.read_bytes()[:100]
    except OSError:
        return False
