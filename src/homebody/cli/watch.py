import logging
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Annotated

import typer


def watch(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The cameras, alerts and channels.")] = Path(
        "watch.toml"
    ),
    init: Annotated[bool, typer.Option("--init", help="Write a commented FILE to start from.")] = False,
    test_alert: Annotated[
        bool, typer.Option("--test-alert", help="Send a test through each channel, and stop.")
    ] = False,
    lie_down: Annotated[
        str | None,
        typer.Option(metavar="CAMERA", help="A guided test of where on the floor this camera sees a person."),
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Stop when the replayed files have ended.")] = False,
) -> None:
    """Watch cameras day and night, and raise alerts.

    It is not a medical device. Stop it with Ctrl-C.
    """
    from homebody.live.settings_file import write_example

    if init + test_alert + once + (lie_down is not None) > 1:
        raise typer.BadParameter("give only one of --init, --test-alert, --lie-down and --once")
    if init:
        write_example(file)
        typer.echo(f"Wrote {file}. Put your camera's address in it, then run: homebody watch {file}")
    elif test_alert:
        _test_channels(file)
    elif lie_down is not None:
        from homebody.cli.lie_down import guide

        guide(file, lie_down)
    else:
        _watch(file, once)


def _watch(file: Path, once: bool) -> None:
    from homebody.live.problems import log
    from homebody.live.watch import Watch

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    with suppress(KeyboardInterrupt):
        Watch(file).run(Event(), once)
    log.info("stopped")


def _test_channels(file: Path) -> None:
    from homebody.cli.terminal import print_line, print_problem
    from homebody.core.errors import InputError
    from homebody.live.proof import try_channels
    from homebody.live.settings_file import load_settings

    settings, failed = load_settings(file), False
    if not (settings.mqtt or settings.notify):
        raise InputError(file, "has no [mqtt] or [notify], so an alert would reach nobody")
    for channel, cause in try_channels(settings):
        failed |= bool(cause)
        print_problem("error", f"{channel}: {cause}") if cause else print_line(f"{channel}: sent")
    if failed:
        raise typer.Exit(1)
    print_line("Check that it has reached the phone, and that it can be heard there.")
