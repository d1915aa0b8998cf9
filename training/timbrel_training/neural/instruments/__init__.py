"""The recipe of the `instruments` network."""
