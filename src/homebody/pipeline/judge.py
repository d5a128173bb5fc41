"""Comparing what the machine found in a study, uncorrected, with a person's coding."""

from dataclasses import replace

from homebody.core.errors import InputError
from homebody.events.agreement import Agreement, compare
from homebody.formats.truth_names import fit_names, speller
from homebody.pipeline.scoring import Scoring
from homebody.study import Study
from homebody.study.evaluation import Reference, drop_figures, load_reference, save_figures


def judge(study: Study, reference: Reference) -> tuple[Reference, Agreement]:
    """Also returns the reference in the study's spelling, which still holds when recordings are added."""
    recordings, events = study.recordings, study.machine_events
    looked_for = sorted({*events["activity"], *_activities_in_rules(study)})
    coding = fit_names(reference.coding, recordings, looked_for)
    scope = replace(reference.scope, activities=tuple(map(speller(looked_for), reference.scope.activities)))
    durations_s = {name: recording.scene.duration_s for name, recording in recordings.items()}
    return Reference(coding, scope), compare(coding, events, durations_s, looked_for, scope)


def refresh_evaluation(study: Study) -> Agreement | InputError | None:
    """Figures never outlive the events that they describe: they are worked out again, or removed."""
    try:
        if (reference := load_reference(study)) is None:
            return None
        _, agreement = judge(study, reference)
    except InputError as error:
        drop_figures(study)
        return error
    save_figures(study, agreement)
    return agreement


def _activities_in_rules(study: Study) -> set[str]:
    """An activity that was looked for and never found is a miss, and not a name that the study lacks."""
    scoring = Scoring(None, None)
    rulebooks = {scoring.reasoner(recording.setup).rulebook for recording in study.recordings.values()}
    return {
        activity.name
        for rulebook in rulebooks
        for personal in (True, False)
        for activity in rulebook.activities(rulebook.compiled(personal, 1)).values()
    }
