"""The one kind of error that is the user's to fix."""


class InputError(ValueError):
    """Input that cannot be taken. The message says what was wrong and what to do about it."""
