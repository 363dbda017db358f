from evaluation.files.truths import truth_of_files
from evaluation.files.view import ANSWERS, scored_view
from evaluation.scoring.loading import score_run


def score_files(schema, truth, answers):
    return score_run(scored_view(truth_of_files(schema, truth), answers), ANSWERS)
