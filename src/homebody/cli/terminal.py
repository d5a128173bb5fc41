"""What the commands print. Nothing here reads markup, so a file's name is only ever text."""

import re
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Self

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from homebody.core.wording import count_of, format_duration
from homebody.events.notices import is_about_a_person
from homebody.pipeline.outcome import Listener, Outcome
from homebody.report.event_list import grouped, list_events
from homebody.report.totals import Total, activity_totals
from homebody.study import Study

MAX_DETAILED_RECORDINGS = 12  # beyond this, one table sums them all
REDRAW_S = 0.2
_NOT_PRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

_out = Console(markup=False, emoji=False, highlight=False)
_err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def print_line(text: str) -> None:
    _out.print(_printable(text), soft_wrap=True)


def print_table(title: str, headings: list[str], rows: list[list[str]], note: str = "") -> None:
    """No cell is cut or folded, however narrow the terminal."""
    cells = [[_printable(cell) for cell in row] for row in (headings, *rows)]
    columns = (Column(heading, justify="right" if n else "left") for n, heading in enumerate(cells[0]))
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in cells[1:]:
        table.add_row(*row)
    table.width = _out.measure(table, options=_out.options.update_width(sys.maxsize)).maximum
    _out.print(f"\n{_printable(title)}", style="bold")
    _out.print(table, crop=False)
    if note:
        _out.print(_printable(note), style="dim")


def print_problem(level: str, problem: object) -> None:
    colour = {"error": "bold red", "warning": "bold yellow"}.get(level, "bold")
    _err.print(Text.assemble((f"{level}: ", colour), _printable(str(problem))), soft_wrap=True)


def _printable(text: str) -> str:
    return _NOT_PRINTABLE.sub(" ", text).encode(_out.encoding, "replace").decode(_out.encoding)


class ProgressBars(Listener):
    """A bar for the step in hand and, with several recordings, one for them all. Only on a terminal."""

    def __init__(self) -> None:
        label = Column(no_wrap=True, overflow="ellipsis", max_width=48)
        self._bars = Progress(
            TextColumn("{task.description}", markup=False, table_column=label),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            console=_err,
            transient=True,
            # Drawn only when there is news, which leaves the line free for the bar of a model's download.
            auto_refresh=False,
            redirect_stderr=False,
            disable=not _err.is_terminal,
        )
        self._drawn_at_s = 0.0
        self._all = self._bars.add_task("", visible=False)
        self._step: TaskID = self._bars.add_task("Checking the room and rules", total=None)

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._bars.stop()
        if kind is KeyboardInterrupt:
            print_problem("stopped", "finished recordings are saved; run the command again to go on")

    def waiting(self, study: Path) -> None:
        print_problem("note", f"{study}: waiting for another command to finish with this study")

    def planned(self, recordings: int) -> None:
        description = count_of(recordings, "recording")
        self._bars.update(self._all, description=description, total=recordings, visible=recordings > 1)

    def began(self, task: str, total_s: float | None = None) -> None:
        self._bars.remove_task(self._step)
        self._step = self._bars.add_task(_printable(task), total=total_s)

    def advanced(self, done_s: float) -> None:
        self._bars.update(self._step, completed=done_s)
        if time.monotonic() - self._drawn_at_s > REDRAW_S:
            self._drawn_at_s = time.monotonic()
            self._bars.refresh()

    def finished(self, outcome: Outcome) -> None:
        self._bars.advance(self._all)
        for error in outcome.errors:
            print_problem("error", error)
        for fault in outcome.faults:
            print_problem("warning", fault)


def conclude(path: Path, outcomes: list[Outcome], overlay: bool = False) -> None:
    """Print the summary, and end with status 1 if any recording failed or is damaged."""
    if saved := [outcome for outcome in outcomes if outcome.status != "failed"]:
        study = Study.open(path)
        _print_totals(study, [outcome.name for outcome in saved])
        print_line(_tally(outcomes))
        for what in ("room", "rules", "actions"):
            if kept := sum(what in outcome.kept for outcome in saved):
                print_line(f"No --{what} was given: {count_of(kept, 'recording')} kept the earlier {what}.")
        if doubted := sum(any(map(is_about_a_person, study.notices(outcome.name))) for outcome in saved):
            where = count_of(doubted, "recording")
            print_line(f"In {where} somebody was lost from view or may be mixed up: see the report.")
        for warning in dict.fromkeys(warning for outcome in saved for warning in outcome.warnings):
            print_problem("warning", warning)
        print_line(f"Report:   {study.report_path}")
        print_line(f"Events:   {study.events_path}")
        if overlay:
            print_line(f"Overlays: {study.overlays_path}")
    if not outcomes:
        print_line(f"{path}: the study has no recordings")
    if any(outcome.errors or outcome.faults for outcome in outcomes):
        raise typer.Exit(1)


def _tally(outcomes: list[Outcome]) -> str:
    words = {
        "unchanged": "unchanged (perception skipped, re-scored)",
        "replaced": "analysed again (in place of the earlier results)",
    }
    counts = Counter(outcome.status for outcome in outcomes)
    parts = [f"{number} {words.get(status, status)}" for status, number in counts.most_common()]
    return f"{count_of(len(outcomes), 'recording')}: {', '.join(parts)}."


def _print_totals(study: Study, names: list[str]) -> None:
    recordings = study.recordings
    events = grouped(list_events(study.events), lambda event: event.recording)
    groups = {name: [name] for name in names}
    if len(names) > MAX_DETAILED_RECORDINGS:
        groups = {count_of(len(names), "recording"): names}
    for title, members in groups.items():
        length = format_duration(sum(recordings[name].scene.duration_s for name in members))
        _out.print(Text.assemble((_printable(title), "bold"), f" ({length})"), soft_wrap=True)
        totals = activity_totals(event for name in members for event in events[name])
        figures = (
            Column(name, justify="right") for name in ("People", "Events", "Total time", "Probability")
        )
        table = Table(Column("Activity", overflow="fold"), *figures, box=box.SIMPLE_HEAD, show_edge=False)
        for total in totals.values():
            table.add_row(*_cells(total))
        _out.print(table if totals else " Nobody was seen.")
        _out.line()


def _cells(total: Total) -> tuple[str, ...]:
    counts = (str(total.people or ""), str(total.events))
    return _printable(total.activity), *counts, format_duration(total.duration_s), f"{total.probability:.2f}"
