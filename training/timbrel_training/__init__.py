"""Training, evaluation and the studies. Needs the `train` extra."""
