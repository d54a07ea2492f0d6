"""Which of today's rows is which of an earlier table's, so that labels and entity ids stay with their records."""
