"""What each agent's payloads say about files and subagents."""

import json

import pytest

from turnkeep.agents import adapters

PATCH = """\
*** Begin Patch
*** Add File: new file.md
+*** Add File: only text.md
*** Update File: old.py\r
*** Move to: moved.py
@@
 *** Delete File: only context.py
*** Delete File: /work/gone.py
*** End Patch"""
PATCHED = ("new file.md", "old.py", "moved.py", "/work/gone.py")


def read(agent, name, **fields):
    payload = {"hook_event_name": name, "session_id": "s", **fields}
    return adapters.read_event(agent, json.dumps(payload).encode())


@pytest.mark.parametrize(
    ("agent", "name", "tool", "tool_input", "written"),
    [
        ("claude", "PostToolUse", "Edit", {"file_path": "/w/a"}, ("/w/a",)),
        ("claude", "PostToolUse", "NotebookEdit", {"notebook_path": "/w/a"}, ("/w/a",)),
        ("claude", "PostToolUse", "Read", {"file_path": "/w/a"}, ()),
        ("claude", "PostToolUse", "Write", {"file_path": ["/w/a"]}, ()),
        ("claude", "PostToolUse", "Write", None, ()),
        ("claude", "PostToolUseFailure", "Edit", {"file_path": "/w/a"}, ()),
        ("codex", "PostToolUse", "apply_patch", {"command": PATCH}, PATCHED),
        ("codex", "PostToolUse", "Bash", {"command": f"echo '{PATCH}'"}, ()),
        ("codex", "PermissionRequest", "apply_patch", {"command": PATCH}, ()),
        ("copilot", "PostToolUse", "Write", {"path": "/w/a", "file_text": PATCH}, ("/w/a",)),
        ("copilot", "PostToolUse", "Edit", PATCH, PATCHED),
        ("copilot", "PostToolUse", "Read", {"path": "/w/a"}, ()),
        ("cursor", "postToolUse", "Delete", {"file_path": "/w/a"}, ("/w/a",)),
        ("cursor", "postToolUse", "Read", {"file_path": "/w/a"}, ()),
        ("gemini", "AfterTool", "replace", {"file_path": "a"}, ("a",)),
        ("gemini", "AfterTool", "read_file", {"file_path": "a"}, ()),
        ("opencode", "PostToolUse", "write", {"filePath": "a"}, ("a",)),
        ("opencode", "PostToolUse", "apply_patch", {"patchText": PATCH}, PATCHED),
        ("opencode", "PostToolUse", "read", {"filePath": "a"}, ()),
    ],
)
def test_a_tool_call_names_only_the_files_that_it_wrote(agent, name, tool, tool_input, written):
    assert read(agent, name, tool_name=tool, tool_input=tool_input).written == written


def test_a_tool_of_gemini_that_failed_wrote_nothing():
    call = {"tool_name": "replace", "tool_input": {"file_path": "a"}}
    assert read("gemini", "AfterTool", **call, tool_response={"error": {"type": "x"}}).written == ()


def test_subagents_and_workflows_are_background_work_and_shells_are_not():
    kinds = ("subagent", "shell", "workflow", "monitor")
    tasks = [*({"id": kind, "type": kind} for kind in kinds), {"type": "subagent"}, "broken"]
    assert read("claude", "Stop", background_tasks=tasks).background == ("subagent", "workflow")
    assert read("claude", "Stop", background_tasks=7).background == ()

    end = read("claude", "SubagentStop", agent_id="subagent", background_tasks=tasks)
    assert (end.kind, end.subagent, end.background) == ("subagent_end", "subagent", ("workflow",))
