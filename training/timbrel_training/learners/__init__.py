"""Classifiers, and the tuning of their settings."""
