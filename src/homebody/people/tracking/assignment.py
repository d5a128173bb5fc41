"""Pairing rows with columns for the highest total score."""

import numpy as np

type Scores = dict[tuple[int, int], float]  # only the pairs that are better made than left, so all above 0


def best_pairs(scores: Scores) -> dict[int, int]:
    """The row for each paired column, by the Hungarian algorithm."""
    favourites = {column: row for row, column in sorted(scores, key=scores.__getitem__)}
    if len(set(favourites.values())) == len(favourites):
        return favourites
    suitors = dict(sorted(scores, key=scores.__getitem__))
    if len(set(suitors.values())) == len(suitors):
        return {column: row for row, column in suitors.items()}

    from scipy.optimize import linear_sum_assignment  # slow to import, and most recordings never get here

    rows, columns = np.array(list(scores)).T
    matrix = np.zeros((rows.max() + 1, columns.max() + 1))
    matrix[rows, columns] = list(scores.values())
    chosen = zip(*linear_sum_assignment(matrix, maximize=True), strict=True)
    return {int(column): int(row) for row, column in chosen if matrix[row, column] > 0}


def margin(scores: Scores, pairs: dict[int, int], column: int) -> float:
    """How much the total would lose if `column` and its row parted, or swapped partners with another pair."""
    row = pairs[column]
    columns = {paired_row: paired_column for paired_column, paired_row in pairs.items()}
    gain = 0.0
    for (other_row, other_column), score in scores.items():
        if other_row == row and other_column != column:
            rival = pairs.get(other_column, -1), other_column
            gain = max(gain, score + scores.get((rival[0], column), 0.0) - scores.get(rival, 0.0))
        elif other_column == column and other_row != row:
            rival = other_row, columns.get(other_row, -1)
            gain = max(gain, score + scores.get((row, rival[1]), 0.0) - scores.get(rival, 0.0))
    return scores[row, column] - gain
