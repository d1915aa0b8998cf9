"""Tests and rankings that compare learners and feature sets."""
