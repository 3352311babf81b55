"""Adding up the tokens and cost of turns, by group."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from turnkeep.model import usage
from turnkeep.model.conversations import CostRow
from turnkeep.model.usage import ModelUsage
from turnkeep.store.requests import Spending

_UNNAMED = "(unnamed)"


def rows(every: Iterable[Spending], by: str) -> list[CostRow]:
    """Return days in order, and other groups by their cost."""
    groups: dict[str | None, list[list[ModelUsage]]] = defaultdict(list)
    for turn in every:
        for key, used in _shares(turn, by):
            groups[key].append(used)
    found = sorted((_row(*group) for group in groups.items()), key=lambda row: row.key or "")
    return found if by == "day" else sorted(found, key=lambda row: -(row.cost_usd or 0))


def _shares(turn: Spending, by: str) -> Iterator[tuple[str | None, list[ModelUsage]]]:
    if by == "model" and turn.usage:
        yield from ((each.model, [each]) for each in turn.usage)
    elif by == "day":
        yield turn.started_at.astimezone().date().isoformat(), turn.usage
    else:
        yield getattr(turn, by), turn.usage


def _row(key: str | None, turns: list[list[ModelUsage]]) -> CostRow:
    parts = [part for used in turns for part in used]
    tokens = usage.total(parts)[1:5] if parts else (None, None, None, None)
    cost = usage.known_sum(part.cost_usd for part in parts)
    unpriced = sorted({part.model or _UNNAMED for part in parts if part.cost_usd is None})
    return CostRow(key, len(turns), *tokens, cost, turns.count([]), tuple(unpriced))
