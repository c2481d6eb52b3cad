"""The figures of Hepworth et al., from the paper's text and the authors' analysis script."""

WINDOWS, OVERLAPS = (20, 40, 60, 80, 100), (0.75, 0.5, 0.25)

_ACCURACY = {  # percent; a row for each window and a column for each overlap
    "type": [(88.7, 83.0, 79.7), (84.4, 85.9, 80.0), (87.2, 83.8, 83.1), (86.7, 86.5, 79.5), (86.0, 86.9, 80.2)],
    "scenario": [(83.3, 77.7, 57.3), (66.8, 69.1, 55.8), (65.3, 50.0, 58.3), (67.4, 47.5, 34.6), (56.3, 65.4, 33.3)],
    "mixed": [(87.6, 82.0, 78.0), (81.4, 81.2, 80.0), (84.9, 79.7, 85.7), (82.4, 80.8, 61.5), (84.1, 80.2, 64.4)],
}  # fmt: skip
ACCURACY = {
    (task, window, overlap): percent
    for task, rows in _ACCURACY.items()
    for window, row in zip(WINDOWS, rows, strict=True)
    for overlap, percent in zip(OVERLAPS, row, strict=True)
}
TREE_ACCURACY = {23: 81.5, 42: 88.7}  # by the number of markers
BEST_TRADE_OFF = {"type": (100, 0.5), "scenario": (20, 0.5), "mixed": (60, 0.25)}
MS_PER_WINDOW = {(100, 0.5): 2850.0}
TIMES_ANOVA = "F(14, 16832) = 13888.19, p < 0.001"

MI_95 = (1, 3, 4, 5, 6, 11, 12, 13, 14, 15, 16, 22, 23)
MI_95_ALONE = "all but the paper's MI(95) set"
CENTRE_OF_INFLUENCE = (7, 8, 9, 10, 21, 22)

H_ACROSS_SHEEP = {15: 501.07, 19: 781.92}  # by marker
N_MARKERS_THAT_DIFFER = 21  # of the first 23
H_ACROSS_MARKERS = {15: 1121.16, 3: 973.89}  # by sheep; all 20 differ

ANOVAS = {  # F, its degrees of freedom, and whether p < 0.05
    "association, by sheep": (52.66, "19, 60", True),
    "attention, by scenario": (1.72, "10, 209", False),
    "attention, by type": (5.64, "6, 217", True),
}
