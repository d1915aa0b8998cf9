"""The phoneme networks: `phonemes` and `phonemes-align`."""
