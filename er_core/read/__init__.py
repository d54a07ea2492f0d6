"""Read tables, labels and truth from the files and frames that people have."""

from er_core.read.frames import Source, read_frame
from er_core.read.hashes import row_hashes
from er_core.read.label_files import read_labels, read_truth
from er_core.read.options import ReadOptions
from er_core.read.tables import read_table

__all__ = ["ReadOptions", "Source", "read_frame", "read_labels", "read_table", "read_truth", "row_hashes"]
