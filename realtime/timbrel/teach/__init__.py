"""Make a model of the user's own sounds, on top of the `instruments` network. Needs no training extra."""

from timbrel.teach.teacher import Lesson, teach

__all__ = ["Lesson", "teach"]
