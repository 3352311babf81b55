"""The summary's text. Pure.

Each section has a quota in bytes, so none crowds out another and the whole stays under 8 KB.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime

from turnkeep import units
from turnkeep.journal import markdown
from turnkeep.journal.attention import needs_attention
from turnkeep.journal.state import RECENT_TURNS, QuestState
from turnkeep.model import Turn


def render(state: QuestState, reason: str) -> str:
    attention = [markdown.text(item, 240) for item in needs_attention(state)]
    artifact_count = sum(each.workspace.artifact_count for each in state.workspaces)
    sections = [
        _heading(state, reason),
        _section("Needs attention", attention, 1000, len(attention)),
        _section("Deliverables", _deliverables(state), 1000, artifact_count),
        _section("Recent turns", map(_turn, _turns(state)), 1200, state.quest.last_turn),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def changes_phrase(turn: Turn) -> str:
    counts = ", ".join(f"{count:,} {kind}" for kind, count in turn.change_counts.items())
    return counts or ("no changes" if turn.capture in ("complete", "partial") else "not captured")


def _heading(state: QuestState, reason: str) -> str:
    quest, turns = state.quest, _turns(state)
    last = f"{turns[0].index}, {_standing(turns[0])}" if turns else "none yet"
    lines = [
        f"# {markdown.text(quest.name, 64)}",
        f"Goal: {_fit(markdown.text(quest.goal, 500), 600)}" if quest.goal else "",
        f"Last turn: {last}",
        f"Last activity: {_time(quest.active_at)}",
        f"Refresh reason: {_fit(markdown.text(reason, 120), 160)}",
    ]
    return "\n\n".join(filter(None, lines))


def _section(title: str, items: Iterable[str], quota: int, total: int) -> str:
    lines: list[str] = []
    for item in items:
        line = f"- {_fit(item, quota // 3)}"
        quota_left = quota - sum(len(each.encode()) + 1 for each in lines)
        if len(line.encode()) >= quota_left:
            break
        lines.append(line)
    if total > len(lines):
        lines.append(f"- … and {total - len(lines):,} more")
    return "\n".join([f"## {title}", "", *lines]) if lines else ""


def _fit(line: str, quota: int) -> str:
    """Cut a line to `quota` bytes. A cut code span only loses its formatting."""
    if len(line.encode()) <= quota:
        return line
    return line.encode()[: quota - 3].decode(errors="ignore") + "…"


def _deliverables(state: QuestState) -> Iterator[str]:
    every = (artifact for each in state.workspaces for artifact in each.artifacts)
    for artifact in sorted(every, key=lambda artifact: (-artifact.turn_index, artifact.path)):
        where = f" in {markdown.text(artifact.workspace, 40)}" if len(state.workspaces) > 1 else ""
        kept = "" if artifact.stored else ", not stored"
        yield (
            f"{markdown.path(artifact.path)}{where}: {artifact.type}, v{artifact.version}, "
            f"{units.size(artifact.size_bytes)}, turn {artifact.turn_index}{kept}"
        )


def _turns(state: QuestState) -> list[Turn]:
    every = (turn for each in state.workspaces for turn in each.turns)
    return sorted(every, key=lambda turn: -turn.index)[:RECENT_TURNS]


def _turn(turn: Turn) -> str:
    line = f"Turn {turn.index}, {_time(turn.started_at)}: {_standing(turn)}"
    if turn.outcome or turn.change_counts:
        line += f"; {changes_phrase(turn)}"
    if turn.prompt:
        line += f". Prompt: {markdown.text(turn.prompt, 100)}"
    if turn.message:
        line += f" Reply: {markdown.text(turn.message, 100)}"
    return line


def _standing(turn: Turn) -> str:
    words = ["external" if turn.kind == "external" else turn.outcome or "running"]
    if turn.kind == "restore":
        words.insert(0, "restore")
    if turn.capture in ("partial", "failed"):
        words.append(f"capture {turn.capture}")
    if turn.uncertain:
        words.append("uncertain")
    return ", ".join(words)


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"
