"""Thin commands over the training package."""
