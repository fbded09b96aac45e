"""The two ways in which a job ends early."""


class InputError(ValueError):
    """Data, a file or a setting that cannot be used. The message is one plain line for the user."""


class Cancelled(Exception):
    """The user stopped the job."""
