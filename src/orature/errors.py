"""The one exception that bad input raises."""


class OratureError(Exception):
    """A problem that the user can mend. The message names the file, the cause and the remedy."""
