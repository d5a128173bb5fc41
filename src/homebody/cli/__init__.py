"""The command line, one file a command. Each imports its work only when run, so that `--help` is quick."""

import atexit
import gc
import signal
import sys
from typing import Annotated

import typer

import homebody
from homebody.cli.analyze import analyze
from homebody.cli.demo import demo
from homebody.cli.detector import detector
from homebody.cli.evaluate import evaluate
from homebody.cli.explain import explain
from homebody.cli.export import export
from homebody.cli.measure import measure
from homebody.cli.reason import reason
from homebody.cli.room import room
from homebody.cli.serve import serve
from homebody.cli.simulate import simulate
from homebody.cli.teach import teach
from homebody.cli.watch import watch
from homebody.core.errors import HomebodyError

COMMANDS = (
    demo,
    analyze,
    reason,
    room,
    explain,
    serve,
    watch,
    evaluate,
    teach,
    measure,
    export,
    simulate,
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"homebody {homebody.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Who did what, for how long and how sure, from one fixed colour or depth camera."""


app = typer.Typer(
    callback=_options,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _command in COMMANDS:
    app.command()(_command)
app.add_typer(detector)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as tidily as for Ctrl-C
    # The libraries make a great many lasting objects, which need no searching at start-up or at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="homebody")
    except (HomebodyError, OSError) as error:
        from homebody.cli.terminal import print_problem

        print_problem("error", error)
        sys.exit(1)
