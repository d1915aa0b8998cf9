"""How likely each pitch is to be the sung one, frame by frame."""
