"""The two exceptions that callers are meant to catch."""


class SelShiftError(Exception):
    """A mistake in the user's files or choices, with a message fit for a biologist."""


class Cancelled(Exception):
    """The caller asked a computation to stop."""
