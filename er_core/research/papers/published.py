"""The figures that Kasai et al. 2019 print, in percent, by set, method and labels. `ALL` is every training label."""

ALL = -1

F1 = {
    ("dblp_acm", "source", 0): (92.32, 1.15),
    ("dblp_acm", "adaptation", 0): (92.31, 1.36),
    ("dblp_acm", "DTAL", 400): (97.89, 0.33),
    ("dblp_acm", "DAL", 400): (95.35, 4.15),
    ("dblp_acm", "DL", 400): (93.40, 2.61),
    ("dblp_acm", "SVM", 400): (96.97, 0.69),
    ("dblp_acm", "DL", ALL): (98.45, 0.22),
    ("dblp_acm", "SVM", ALL): (98.35, 0.14),
    ("dblp_acm", "confident", 300): (95.19, 2.21),
    ("dblp_acm", "partition", 300): (96.61, 0.57),
    ("dblp_acm", "DTAL", 300): (97.73, 0.43),
    ("dblp_acm", "entropy", 300): (92.07, 9.73),
    ("dblp_scholar", "source", 0): (41.03, 6.33),
    ("dblp_scholar", "adaptation", 0): (53.84, 6.21),
    ("dblp_scholar", "DTAL", 1000): (89.54, 0.39),
    ("dblp_scholar", "DAL", 1000): (88.76, 0.76),
    ("dblp_scholar", "DL", 1000): (83.33, 1.26),
    ("dblp_scholar", "SVM", 1000): (85.36, 0.32),
    ("dblp_scholar", "DL", ALL): (92.94, 0.47),
    ("dblp_scholar", "SVM", ALL): (88.56, 0.46),
    ("cora", "source", 0): (38.30, 3.77),
    ("cora", "adaptation", 0): (43.13, 3.62),
    ("cora", "DTAL", 1000): (97.68, 0.39),
    ("cora", "DAL", 1000): (97.05, 0.64),
    ("cora", "DL", 1000): (84.35, 4.25),
    ("cora", "SVM", 1000): (87.66, 3.15),
    ("cora", "DL", ALL): (98.68, 0.26),
    ("cora", "SVM", ALL): (95.39, 0.31),
    ("fodors_zagats", "source", 0): (11.76, 6.84),
    ("fodors_zagats", "adaptation", 0): (70.13, 19.89),
    ("fodors_zagats", "DTAL", 100): (100.0, 0.0),
    ("fodors_zagats", "DL", ALL): (100.0, 0.0),
}
"""The mean of five seeds, and the standard deviation."""

# Their adaptation is gradient reversal alone, so it stands beside both of ours.
F1 |= {(name, "reversal", 0): figure for (name, method, _), figure in F1.items() if method == "adaptation"}

ASKED = {"DTAL": (79.6, 70.4, 59.2, 90.8), "confident": (101.6, 57.4, 41.6, 99.4)}
"""Table 7: false positives, true positives, false negatives and true negatives among 300 questions."""
