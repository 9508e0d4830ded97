"""Train one learner on observed data."""
