"""Human bodies: skeletons, poses, motion capture, and their pictures."""
