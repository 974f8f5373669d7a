"""The one error that is meant for the user."""


class AivpError(Exception):
    """Something the user can mend. The message names the cause and the remedy, and is shown without a traceback."""
