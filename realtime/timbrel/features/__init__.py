"""Feature groups: named steps from frames of audio to values."""
