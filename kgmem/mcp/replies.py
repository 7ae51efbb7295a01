"""Replies that fit in a model's context, and say so when they were cut."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from kgmem.mcp.arguments import MOST_RESULTS

REPLY_LENGTH = 30_000
"""Characters of results in one reply. The first result may pass it."""
TEXT_LENGTH = 25_000
"""Characters of one text in a reply."""


def bounded(key: str, results: Iterable[Any], limit: int, advice: str) -> dict[str, Any]:
    """The first results under `key`, and whether there were more."""
    kept: list[Any] = []
    length = 0
    for result in map(clipped, results):
        length += len(json.dumps(result, ensure_ascii=False))
        if len(kept) == limit or (kept and length > REPLY_LENGTH):
            more = f", or raise limit, up to {MOST_RESULTS}" if len(kept) == limit < MOST_RESULTS else ""
            note = f"Cut after the first {len(kept)}; there are more. {advice}{more}."
            return {key: kept, "truncated": True, "note": note}
        kept.append(result)
    return {key: kept, "truncated": False}


def clipped(value: Any) -> Any:
    """The value with each overlong text in it cut, and marked as cut."""
    if isinstance(value, str) and len(value) > TEXT_LENGTH:
        return f"{value[:TEXT_LENGTH]}… [cut: {len(value):,} characters in all]"
    if isinstance(value, dict):
        return {clipped(key): clipped(entry) for key, entry in value.items()}
    return [clipped(entry) for entry in value] if isinstance(value, list) else value
