"""Around an alignment: a song's tags, its notes, its video, and whole folders of songs."""
