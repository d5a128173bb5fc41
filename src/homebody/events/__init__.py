"""From probabilities at instants to events that last."""
