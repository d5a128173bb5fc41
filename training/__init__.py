"""Scripts that rebuild the fitted models in `homebody/models`."""
