"""Scoring models through the interface that users have."""
