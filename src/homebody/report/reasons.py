"""Explanations in plain words, the same in the report and the terminal."""

from dataclasses import dataclass

from homebody.core.events import Findings
from homebody.core.explanation import Cause, Explanation
from homebody.report.event_list import Event, grouped


@dataclass(frozen=True, slots=True)
class Account:
    event: Event
    why: Explanation


def percent(probability: float) -> str:
    return f"{100 * probability:.0f} %"


def _chance(probability: float) -> str:
    return f"only {percent(probability)} likely" if round(100 * probability) else "under 1 % likely"


def state(cause: Cause) -> str:
    return f"earlier, {cause.text.replace(' is ', ' was ', 1)}" if cause.earlier else cause.text


def wish(explanation: Explanation) -> str:
    """What would have been enough, as the end of a sentence."""
    if not explanation.missing and explanation.timed:
        return "no fact alone is missing: its rule needs more time to pass, or events in another order"
    if not explanation.missing:
        return "its rule's number is too low, or many facts are missing"
    wanted = ", and that ".join(
        f"{cause.text} ({_chance(cause.probability)})" for cause in explanation.missing
    )
    return f"what is missing is that {wanted}; with that, {explanation.missing[-1].otherwise:.2f}"


def list_accounts(findings: Findings, events: list[Event]) -> list[Account]:
    """Each of the events that has an explanation, with it."""
    alike = grouped(events, lambda event: (event.person, event.activity, event.other_person))
    accounts = [
        Account(event, why)
        for why in findings.reasons
        for event in alike[why.person, why.activity, why.other_person]
        if event.start_s <= why.time_s < event.end_s
    ]
    return sorted(accounts, key=lambda account: account.event.start_s)
