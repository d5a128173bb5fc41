"""A person's corrections: kept as a log apart from the machine's output, and replayed over it."""
