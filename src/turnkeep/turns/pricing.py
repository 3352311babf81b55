"""List prices, from the tables that come with genai-prices. Nothing is downloaded."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from turnkeep.context import Context
from turnkeep.store import requests, unit_of_work


def list_price(request: Mapping[str, Any], at: datetime) -> float | None:
    """Return the dollars that one request cost at that time. Some rates depend on its size."""
    model, fresh, output = (request[key] for key in ("model", "input_tokens", "output_tokens"))
    if not model or fresh is None or output is None:
        return None
    import genai_prices

    read, written = request["cache_read_tokens"] or 0, request["cache_write_tokens"] or 0
    used = genai_prices.Usage(
        input_tokens=fresh + read + written,
        cache_read_tokens=read,
        cache_write_tokens=written,
        cache_write_1h_tokens=min(request["cache_write_1h_tokens"] or 0, written),
        output_tokens=output,
    )
    # A gateway may put its own name before the model's, and Claude Code a context size after it.
    for name in dict.fromkeys((model, model.rpartition("/")[2].partition("[")[0])):
        try:
            return float(
                genai_prices.calc_price(used, name, genai_request_timestamp=at).total_price
            )
        except (LookupError, ValueError):
            continue
    return None


def price_again(ctx: Context, quest_id: str) -> None:
    """Price the requests of models that an older genai-prices did not know."""
    lacking = ctx.db.query(requests.unpriced, quest_id)
    every = (row | {"cost_usd": list_price(row, at)} for at, row in lacking)
    if priced := [row for row in every if row["cost_usd"] is not None]:
        with ctx.db.write() as tx:
            requests.add(tx, quest_id, priced, replace=True)
            unit_of_work.mark_changed(tx, quest_id, "more prices are known")
