"""Lyrics: their text, their pronunciation, and their place in a song."""
