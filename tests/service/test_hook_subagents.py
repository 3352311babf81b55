"""Subagents that outlast their turn's reply, and the files that tool calls name."""

import json

import pytest

from tests.support.command import TURNKEEP
from tests.support.files import changes, story, write
from tests.support.programs import git
from tests.support.repositories import commit
from turnkeep.turns import claims


def running(*ids):
    return [{"id": each, "type": "subagent", "status": "running"} for each in ids]


@pytest.fixture
def tool_writes(hook, root):
    def send(name, session="one", **fields):
        write(root, {name: "x"})
        hook("PostToolUse", session, tool_name="Write", tool_input={"file_path": name}, **fields)

    return send


@pytest.mark.parametrize(("agent", "end"), [("codex", "Interrupt"), ("claude", "Stop")])
def test_a_subagent_s_own_prompt_and_end_are_not_its_parent_s(embedded, hook, root, agent, end):
    hook("UserPromptSubmit", agent=agent, prompt="Delegate", turn_id="t1")
    hook("UserPromptSubmit", agent=agent, prompt="Your part", turn_id="t2", agent_id="a")
    write(root, {"a.md": "x"})
    hook(end, agent=agent, turn_id="t2", agent_id="a")
    write(root, {"b.md": "x"})
    hook("Stop", agent=agent, turn_id="t1")
    assert story(embedded) == [("agent", "success", {"a.md": "added", "b.md": "added"})]


def test_a_turn_stays_open_until_its_last_subagent_ends(embedded, hook, root):
    hook("UserPromptSubmit", prompt="Go")
    hook("Stop", last_assistant_message="Started", background_tasks=running("a", "b"))
    write(root, {"a.md": "x"})
    hook("SubagentStop", agent_id="a", last_assistant_message="Mine")
    assert embedded.sync() is None
    write(root, {"b.md": "x"})
    hook("SubagentStop", agent_id="b", background_tasks=running("b"))

    assert story(embedded) == [("agent", "success", {"a.md": "added", "b.md": "added"})]
    assert (embedded.get_turn(1).message, embedded.get_turn(1).uncertain) == ("Started", None)

    hook("PostToolUseFailure", tool_name="Bash", error="Exit code 1")  # The result woke the agent.
    write(root, {"c.md": "x"})
    for _ in range(2):
        hook("Stop")
    assert story(embedded)[1:] == [("agent", "success", {"c.md": "added"})]


def test_a_subagent_s_files_go_to_its_turn_while_a_later_one_runs(embedded, hook, tool_writes):
    hook("UserPromptSubmit", prompt="One")
    tool_writes("first.md")
    hook("Stop", background_tasks=running("a"))
    hook("UserPromptSubmit", prompt="Two")
    tool_writes("sub.md", agent_id="a")
    tool_writes("second.md")
    hook("Stop", background_tasks=running("a"))
    assert [turn.outcome for turn in embedded.turns()] == ["success", None]
    hook("SubagentStop", agent_id="a")

    assert story(embedded) == [
        ("agent", "success", {"first.md": "added", "sub.md": "added"}),
        ("agent", "success", {"second.md": "added"}),
    ]
    assert [turn.uncertain for turn in embedded.turns()] == [None, None]


@pytest.mark.parametrize("event", ["Stop", "SessionEnd"])
def test_a_subagent_whose_end_is_not_reported_does_not_keep_its_turn_open(
    embedded, hook, root, event
):
    hook("UserPromptSubmit", prompt="Go")
    hook("Stop", background_tasks=running("a"))
    write(root, {"a.md": "x"})
    hook(event)
    assert story(embedded) == [("agent", "success", {"a.md": "added"})]


def test_a_waiting_turn_keeps_its_reply_if_the_agent_dies(embedded, turnkeep, root, settle):
    source = """if True:
        import subprocess, sys
        for payload in sys.argv[2:]:
            subprocess.run([sys.argv[1], "hook", "claude"], input=payload.encode())
    """
    common = {"session_id": "s", "cwd": str(root), "last_assistant_message": "Started"}
    payloads = [
        common | {"hook_event_name": event, "background_tasks": running("a")}
        for event in ("UserPromptSubmit", "Stop")
    ]
    turnkeep.python(source, TURNKEEP, *map(json.dumps, payloads)).wait(60)
    settle()
    write(root, {"a.md": "x"})
    embedded.sync()
    assert story(embedded) == [("agent", "success", {"a.md": "added"})]
    assert embedded.get_turn(1).message == "Started"


def test_named_files_go_to_their_agent_and_are_forgotten_at_its_next_prompt(
    embedded, hook, tool_writes, root, home, tmp_path
):
    (tmp_path / "link").symlink_to(root)
    write(root, {"mine.md": "x"})
    hook("UserPromptSubmit", prompt="One")
    hook("UserPromptSubmit", "two", prompt="Two")
    tool_writes("a.md", cwd=str(tmp_path / "link"))
    tool_writes("b.md", "two")
    assert claims.read(home, "claude:one") == {f"{root}/a.md", f"{root}/"}
    hook("Stop", "two")
    hook("Stop")
    assert [each[2] for each in story(embedded)[1:]] == [{"a.md": "added"}, {"b.md": "added"}]

    hook("UserPromptSubmit", prompt="Three")
    assert claims.read(home, "claude:one") == set()


def test_only_the_files_that_no_call_named_or_both_did_are_uncertain(
    embedded, hook, tool_writes, root
):
    hook("UserPromptSubmit", prompt="One")
    hook("UserPromptSubmit", "two", prompt="Two")
    tool_writes("a.md")
    tool_writes("both.md")
    tool_writes("both.md", "two")
    tool_writes("b.md", "two")
    write(root, {"by-shell.md": "x"})
    hook("Stop")
    hook("Stop", "two")

    two, one = embedded.turns()
    assert one.uncertain == "it overlapped turn 2, and no tool call named both.md, by-shell.md"
    assert (list(changes(two)), two.uncertain) == (["b.md"], None)


def test_claims_after_a_divider_outlast_those_before_it(home):
    (home / "hooks").mkdir(parents=True)
    claims.add(home, "talk", ["/a"])
    divider = claims.add_divider(home, "talk")
    claims.add(home, "talk", ["/b"])
    assert [claims.take_before(home, "talk", divider) for _ in range(2)] == [{"/a"}, set()]
    assert claims.read(home, "talk") == {"/b"}


def test_a_stop_in_a_worktree_ends_the_turn_that_began_in_the_main_folder(embedded, hook, root):
    git(root, "init")
    commit(root, {"a.md": "a"})
    hook("UserPromptSubmit", prompt="Go")
    git(root, "worktree", "add", worktree := root / ".claude/worktrees/idea")
    write(worktree, {"a.md": "b"})
    hook("Stop", cwd=str(worktree))

    assert (embedded.get_turn(2).outcome, embedded.get_turn(2).workspace) == ("success", "main")
    assert embedded.in_workspace("idea").read("a.md") == b"b"
