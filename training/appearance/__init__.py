"""Training of the two heads on SigLIP's image tower. `src/homebody/models/appearance.md` describes them."""
