"""The one exception that bad input raises."""


class TimbrelError(Exception):
    """Input that Timbrel cannot use. The message is one line that names the cause."""
