class InputError(Exception):
    """The user's input cannot be used. The message says why, and is shown as it is."""
