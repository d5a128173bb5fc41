from homebody.cli.options import CameraOption, RoomOption, RulesOption, StudyArgument


def reason(
    study: StudyArgument, room: RoomOption = None, camera: CameraOption = None, rules: RulesOption = None
) -> None:
    """Score a study again, without the video.

    A room or rules given here replace those of every recording in the study.
    """
    from homebody.cli.terminal import ProgressBars, conclude
    from homebody.pipeline.rescore import rescore
    from homebody.pipeline.scoring import Scoring

    with ProgressBars() as bars:
        outcomes = rescore(study, Scoring(room, rules, camera=camera), bars)
    conclude(study, outcomes)
