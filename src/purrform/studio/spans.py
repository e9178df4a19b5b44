"""Stretches of a take's time, in seconds."""

from collections.abc import Iterable, Sequence

Span = tuple[float, float]


def longest(spans: Sequence[Span]) -> Span | None:
    return max(spans, key=lambda span: span[1] - span[0], default=None)


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + 1e-6:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def overlaps(some: Sequence[Span], others: Sequence[Span]) -> list[Span]:
    return [(max(a, c), min(b, d)) for a, b in some for c, d in others if a < d and c < b]


def between(spans: Sequence[Span], end: float) -> list[Span]:
    """What ordered spans leave free, from 0 to `end`."""
    edges = [0.0, *(edge for span in spans for edge in span), end]
    return list(zip(edges[::2], edges[1::2], strict=True))
