"""Clinical measures of one recording. Each test gives rows of figures, or says why it cannot."""
