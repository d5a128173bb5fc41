"""An evaluation's figures as tables of text, the same in the report and the terminal."""

from dataclasses import dataclass

from homebody.core.wording import count_of, format_duration
from homebody.events.agreement.results import Agreement, Durations, GroupAgreement, Match

UNDEFINED = "–"
MOST_MATCHES = 40


@dataclass(frozen=True, slots=True)
class TextTable:
    title: str
    headings: list[str]
    rows: list[list[str]]  # the first cell names the row
    note: str = ""


def figure(value: float | None, style: str = "z.2f", unit: str = "") -> str:
    return UNDEFINED if value is None else f"{value:{style}}{unit}"


def describe_span(agreement: Agreement) -> str:
    recordings = count_of(len(agreement.recordings), "recording")
    return (
        f"{recordings}, {format_duration(agreement.observed_s)} observed, in steps of {agreement.step_s:g} s"
    )


def summary_table(agreement: Agreement) -> TextTable:
    strict = agreement.unobserved_s >= agreement.step_s
    rows = [
        [
            group.name,
            format_duration(group.span_s),
            figure(group.accuracy, ".3f"),
            *[figure(group.strict_accuracy, ".3f")] * strict,
            f"{group.commonest} {figure(group.commonest_accuracy, '.3f')}",
            figure(group.kappa),
            " ".join(map(figure, group.segmental_f1.values())),
        ]
        for group in agreement.groups
    ]
    headings = ["Group", "Span", "Accuracy", *["Strict"] * strict, "Baseline", "Kappa", "Segmental F1"]
    note = (
        "The span adds up people. The baseline is the accuracy of always saying the commonest class. "
        "Segmental F1 counts events, at overlaps of 0.10, 0.25 and 0.50."
    )
    return TextTable("Frame accuracy and Cohen's kappa", headings, rows, note)


def confusion_table(group: GroupAgreement) -> TextTable:
    rows = [
        [name, *map("{:.1f}".format, row)] for name, row in zip(group.classes, group.confusion_s, strict=True)
    ]
    return TextTable("Confusion matrix, in seconds", ["Coded \\ found", *group.classes], rows)


def activity_table(group: GroupAgreement) -> TextTable:
    rows = [
        [
            each.activity,
            *map(format_duration, (each.coded_s, each.found_s)),
            *map(figure, (each.recall, each.precision, each.f1, each.always_f1, each.kappa)),
        ]
        for each in group.activities
    ]
    headings = ["Activity", "Coded", "Found", "Recall", "Precision", "F1", "Base F1", "Kappa"]
    return TextTable("Time", headings, rows, "Base F1 is that of saying that the activity always goes on.")


def duration_table(group: GroupAgreement) -> TextTable:
    def cells(durations: Durations) -> list[str]:
        limits = "{:+z.1f} to {:+z.1f} s".format(*durations.limits_s) if durations.limits_s else UNDEFINED
        bias = figure(durations.bias_s, "+z.1f", " s")
        return [str(durations.pairs), figure(durations.pearson_r), figure(durations.icc), bias, limits]

    rows = [
        [each.activity, *cells(each.durations)] for each in group.activities if each.durations.icc is not None
    ]
    if len(group.activities) > 1 or not rows:
        rows.append(["all", *cells(group.durations)])
    note = "A pair is one person's coded and found total. An activity needs three for figures of its own."
    return TextTable(
        "Durations", ["Activity", "Pairs", "Pearson r", "ICC", "Bias", "95 % limits"], rows, note
    )


def alert_table(agreement: Agreement) -> TextTable:
    rows = [
        [
            alert.activity,
            f"{alert.detected} of {alert.coded}",
            figure(alert.sensitivity),
            figure(alert.median_delay_s, "+z.1f", " s"),
            str(alert.false_alarms),
            figure(alert.false_alarms_per_day, ",.1f"),
        ]
        for alert in agreement.alerts
    ]
    headings = ["Activity", "Detected", "Sensitivity", "Delay", "False alarms", "Per camera-day"]
    return TextTable("Alerts", headings, rows, f"The rate rests on {format_duration(agreement.observed_s)}.")


def people_table(agreement: Agreement) -> TextTable:
    def cells(match: Match) -> list[str]:
        person = "(not coded)" if match.person is None else match.person or "(anybody)"
        return [match.recording, person, ", ".join(map(str, match.numbers)) or "nobody"]

    more = len(agreement.matches) - MOST_MATCHES
    note = f"{more} more are in evaluation.json." if more > 0 else ""
    rows = [cells(match) for match in agreement.matches[:MOST_MATCHES]]
    return TextTable("People", ["Recording", "Coded as", "Found as person"], rows, note)
