"""The errors that kgmem raises. Each names its cause and a remedy."""


class KgmemError(Exception):
    """The base of every refusal."""


class InputError(KgmemError, ValueError):
    """An argument or a file that kgmem cannot accept."""


class ConflictError(KgmemError):
    """Another writer held the agent for longer than the timeout."""


class StoreError(KgmemError):
    """The store is missing, damaged, out of reach or not writable."""


class OutcomeUnknown(StoreError):
    """The connection died in a commit and stayed away, so the write may or may not have happened."""
