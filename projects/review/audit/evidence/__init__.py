"""Each kind of clue for or against a label. What is usual is counted first, a document at a time."""
