"""Runs a command in this process. Bad input comes out as click.ClickException."""

from click.testing import CliRunner

from service.cli import cli


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), standalone_mode=False, catch_exceptions=False)
