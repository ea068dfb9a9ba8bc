"""Live rounds, in which each rater meets every system."""
