"""The timeline, a turn's page, and restore and undo, which act only on a plan that was shown."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from fastapi import APIRouter, Response

from turnkeep.errors import NeedsForce
from turnkeep.model import Restoration, Turn, plans
from turnkeep.panel import compare, render
from turnkeep.panel.page_context import Number, Page, PageContext
from turnkeep.service import history, quests, turns

router = APIRouter(prefix="/quests/{name}")

_TURNS = 50


@router.get("/turns")
def timeline(page: Page, before: Number = None) -> Response:
    found = newest(page, _TURNS + 1, before)
    older = found[_TURNS - 1].index if len(found) > _TURNS else None
    return page.render("timeline", turns=found[:_TURNS], older=older)


@router.get("/turns/{index}")
def one_turn(page: Page, index: int, skip: Number = None, ignored: bool = False) -> Response:
    turn = turns.get(page.caller, index)
    changed = history.changed_workspaces(page.caller, index)
    shown = page.links.chosen if page.links.chosen in changed else changed[0]
    caller = quests.in_workspace(page.caller, shown)
    numbers, earlier = turns.captures_of(caller, index)
    links = page.links.within(shown)
    return replace(page, caller=caller, workspace=quests.workspace(caller), links=links).render(
        "turn",
        turn=turn,
        earlier=earlier,
        captures=numbers,
        skip=skip or 0,
        output=turns.agent_output(caller, index),
        elsewhere=[name for name in changed if name != shown],
        ignored=ignored,
        changes=partial(compare.of_turn, caller, index, skip or 0, with_ignored=ignored),
    )


def newest(page: PageContext, limit: int, before: int | None = None) -> list[Turn]:
    """List the turns of the chosen branch, or of all branches if none was chosen."""
    return turns.log(page.caller, limit, before, all_workspaces=not page.links.chosen)


@router.post("/restore/{path:any}")
def restore(page: Page, path: str, turn: int, agreed: str = "") -> Response:
    paths = [page.path(path)] if path else []
    result = history.restore(page.caller, turn, paths, _if_it_is(agreed))
    return _dialog(page, result, "Restore", agreed)


@router.post("/undo")
def undo(
    page: Page, turn: int, merge: bool = False, force: bool = False, agreed: str = ""
) -> Response:
    try:
        result = history.undo(page.caller, turn, _if_it_is(agreed), merge=merge, force=force)
    except NeedsForce as refusal:
        return _way_out(page, turn, refusal, agreed, merge=merge or refusal.mergeable)
    return _dialog(page, result, _undo_verb(merge=merge, force=force), agreed)


def _way_out(
    page: PageContext, turn: int, refusal: NeedsForce, agreed: str, *, merge: bool
) -> Response:
    """Offer a merge if that is enough to get past a refusal, and otherwise force."""
    preview = partial(history.undo, page.caller, turn, lambda plan: False, merge=merge)
    if refusal.mergeable:
        with suppress(NeedsForce):
            warning = f"{refusal.reason} Those edits are to other lines, and this keeps them."
            return _dialog(page, preview(), "Undo and merge", agreed, warning, merge=True)
    plan = preview(force=True)
    return _dialog(page, plan, "Undo anyway", agreed, refusal.reason, merge=merge, force=True)


def _undo_verb(*, merge: bool, force: bool) -> str:
    return "Undo anyway" if force else "Undo and merge" if merge else "Undo"


def _if_it_is(agreed: str) -> Callable[[Restoration], bool]:
    return lambda plan: render.key(plan) == agreed


def _dialog(
    page: PageContext,
    result: Restoration,
    verb: str,
    agreed: str,
    warning: str | None = None,
    **flags: bool,
) -> Response:
    """Show a plan. Its button repeats the request, with the plan's key and with `flags`."""
    query = {**page.request.query_params, "agreed": render.key(result)}
    query |= {name: "true" for name, is_set in flags.items() if is_set}
    ignored = [change.path for change in result.changes if change.git_ignored]
    return page.render(
        "plan",
        plan=result,
        ignored=plans.ignored_phrase(ignored) if ignored else None,
        left=plans.fold_left(result.left),
        verb=verb,
        warning=warning,
        outdated=bool(agreed),  # It was agreed to, but the plan has changed since.
        query=query,
    )
