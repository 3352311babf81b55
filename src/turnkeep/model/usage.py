"""Tokens, and what they cost. Whatever is unknown is None, and never zero."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

N = TypeVar("N", int, float)


class Price(NamedTuple):
    """US dollars for a million tokens. Cached tokens cost as other input does unless set."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None


class ModelUsage(NamedTuple):
    """What one model used in one turn."""

    model: str | None
    input_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None

    def priced(self, prices: Mapping[str, Price]) -> "ModelUsage":
        """Apply the `prices` setting, which comes before a list price."""
        price = prices.get(self.model or "")
        if not price or self.input_tokens is None or self.output_tokens is None:
            return self
        cost = self.input_tokens * price.input + self.output_tokens * price.output
        cached = (
            (self.cache_read_tokens, price.cache_read),
            (self.cache_write_tokens, price.cache_write),
        )
        cost += sum(
            (count or 0) * (price.input if rate is None else rate) for count, rate in cached
        )
        return self._replace(cost_usd=cost / 1e6)


def known_sum(values: Iterable[N | None]) -> N | None:
    known = [value for value in values if value is not None]
    return round(sum(known), 9) if known else None


def total(parts: Iterable[ModelUsage], model: str | None = None) -> ModelUsage:
    """Add up usage. The cost is unknown if that of any part is."""
    _, inputs, reads, writes, outputs, costs = zip(*parts, strict=True)
    cost = None if None in costs else known_sum(costs)
    return ModelUsage(model, *map(known_sum, (inputs, reads, writes, outputs)), cost)  # type: ignore[call-arg]
