"""The one error that the audit raises."""


class InputError(Exception):
    """The input cannot be audited. The message says why."""
