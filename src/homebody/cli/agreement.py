"""An evaluation in the terminal."""

from pathlib import Path

from homebody.cli.terminal import print_line, print_table
from homebody.events.agreement import Agreement
from homebody.report import agreement_tables as tables
from homebody.study import Study
from homebody.study.evaluation import FIGURES


def print_agreement(study: Path, agreement: Agreement, brief: bool = False) -> None:
    print_line(f"Agreement with {agreement.truth}: {tables.describe_span(agreement)}")
    for group in [] if brief else agreement.groups:
        for make in (tables.confusion_table, tables.activity_table, tables.duration_table):
            table = make(group)
            print_table(
                f"{group.name}: {table.title[0].lower()}{table.title[1:]}", table.headings, table.rows
            )
    closing = [] if brief else [tables.people_table(agreement)]
    for table in (*closing, tables.summary_table(agreement), tables.alert_table(agreement)):
        if table.rows:
            print_table(table.title, table.headings, table.rows, table.note)
    print_line("")
    for notice in agreement.notices:
        print_line(f"Note: {notice}")
    print_line(f"Report:   {Study(study).report_path}")
    print_line(f"Figures:  {study / FIGURES}")
