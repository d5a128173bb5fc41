"""Other programs’ files."""
