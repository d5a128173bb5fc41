import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from homebody.cli.options import StudyArgument


def serve(
    study: StudyArgument,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen here. Any but the default lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, max=65535, help="By default 8765, or any free one if that is taken."
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page, when run from a terminal.")] = True,
) -> None:
    """Review and correct a study in the browser.

    Prints an address with a token, which every request needs. Stop it with Ctrl-C.
    """
    from homebody.app.guard import is_loopback
    from homebody.app.server import Server
    from homebody.study import Study

    if not host.strip():
        raise typer.BadParameter("give an address, such as 0.0.0.0 for all of them", param_hint="--host")
    server = Server(Study.open(study), host, port)
    typer.echo(f"Open {server.address}\nCorrections are saved as they are made. Stop with Ctrl-C.")
    if not is_loopback(host):
        typer.echo("warning: the token and the pictures cross the network unencrypted", err=True)
    has_screen = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    if browser and has_screen and sys.stdout.isatty():
        typer.launch(server.address_for_once())
    with suppress(KeyboardInterrupt):
        server.run()
