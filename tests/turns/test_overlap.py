from tests.support.files import changes, write
from tests.support.programs import git
from tests.support.repositories import commit


def edit(hook, root, session, path, tool="Write"):
    if tool == "Write":
        write(root, {path: session})
    hook("PostToolUse", session, tool_name=tool, tool_input={"file_path": str(root / path)})


def test_a_file_that_a_tool_call_named_goes_to_that_turn_and_only_the_rest_is_uncertain(
    quest, hook, root
):
    write(root, {"old.md": "x"})
    hook("UserPromptSubmit", "one", prompt="One")
    hook("UserPromptSubmit", "two", prompt="Two")
    edit(hook, root, "one", "new/a.md")
    edit(hook, root, "two", "new/a.md", tool="Read")
    edit(hook, root, "two", "new/b.md")
    write(root, {"by-shell.md": "x"})
    hook("Stop", "two")
    edit(hook, root, "one", "old.md")
    hook("Stop", "one")

    one, two = quest.get_turn(2), quest.get_turn(3)
    assert (changes(one), one.uncertain) == ({"new/a.md": "added", "old.md": "modified"}, None)
    assert list(changes(two)) == ["by-shell.md", "new/b.md"]
    assert two.uncertain == "it overlapped turn 2, and no tool call named by-shell.md"
    quest.undo(2)
    assert [each.name for each in (root / "new").iterdir()] == ["b.md"]


def test_a_file_that_both_named_is_uncertain(embedded, hook, root):
    hook("UserPromptSubmit", "one", prompt="One")
    hook("UserPromptSubmit", "two", prompt="Two")
    for session in ("one", "two"):
        edit(hook, root, session, "a.md")
    hook("Stop", "one")

    assert embedded.get_turn(1).uncertain == "it overlapped turn 2"


def test_a_turn_s_edit_in_an_older_worktree_is_its_own_but_uncertain(embedded, hook, root):
    git(root, "init")
    commit(root, {"a.md": "x", "b.md": "y"})
    git(root, "worktree", "add", "../side")
    hook("UserPromptSubmit", prompt="Go")
    edit(hook, root.with_name("side"), "one", "a.md")
    hook("Stop")

    turn = embedded.turns()[0]
    assert [(each.workspace, each.path) for each in turn.changes] == [("side", "a.md")]
    assert "not captured at its start" in turn.uncertain
