"""Readers of labelled recordings. They list files and labels, and decode no audio."""
