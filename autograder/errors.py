"""The errors that are reported to a person as a message, without a traceback. Imports nothing."""


class UserError(Exception):
    """Something that staff can put right. The message names the cause and the way on."""


class Unreadable(Exception):
    """A submission that holds nothing to grade. The message is the cause, fit for its student."""
