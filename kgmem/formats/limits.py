"""Sizes past which a file is refused."""

MIB = 2**20

FILE_BYTES = 8192 * MIB
"""After unpacking."""

JSON_BYTES = 256 * MIB
"""A .json file is parsed in one piece."""

SWELL_RATIO = 200
SWELL_GRACE = 16 * MIB
"""A gzip may unpack to this much, plus SWELL_RATIO times its own size. So may the terms of an RDF file."""

ROW_LENGTH = 32_000_000
"""Characters in a row of a table or a line of JSON: room for the longest terms, escaped."""

COLUMNS = 1_024
NESTING = 256
