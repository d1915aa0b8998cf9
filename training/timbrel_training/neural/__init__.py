"""The neural models and their recipes. Needs the `neural` extra."""
