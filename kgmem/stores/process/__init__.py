"""The store in process: plain indexes, and a log from which a failed write is undone."""
