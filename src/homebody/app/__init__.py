"""The local web app, in which a person reviews and corrects a study."""
