"""Models, and the way from samples to posteriors to labels."""
