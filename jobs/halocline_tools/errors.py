"""The error that a user can put right."""


class InputError(Exception):
    """Bad input. The launcher prints the message, without a traceback, and exits with status 2."""
