"""What every agent's adapter must do. A new adapter is tested here without being listed."""

import json
import subprocess
import sys

import pytest

from tests.support.files import changes, write
from turnkeep.agents import adapters, hook_installer, installed_hooks
from turnkeep.agents.hook_command import HookCommand

pytestmark = pytest.mark.parametrize("agent", adapters.names())


def event_for(agent, kind):
    return next(name for name, meaning in adapters.get(agent).events.items() if meaning == kind)


def files_in(folder):
    return {path: path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_its_events_make_a_turn(agent, embedded, hook, root):
    answer = hook(event_for(agent, "session_start"), agent=agent)
    assert "# work" in json.dumps(answer)
    hook(event_for(agent, "begin"), agent=agent, prompt="Draft it")
    write(root, {"draft.md": "x"})
    hook(event_for(agent, "finish"), agent=agent)

    (turn,) = embedded.turns()
    assert (turn.prompt, turn.outcome, turn.metadata["agent"]) == ("Draft it", "success", agent)
    assert changes(turn) == {"draft.md": "added"}


def test_an_unknown_event_is_ignored_and_a_payload_with_no_session_is_refused(agent):
    assert adapters.read_event(agent, b'{"hook_event_name": "New", "session_id": "s"}') is None
    anonymous = json.dumps({"hook_event_name": event_for(agent, "begin")}).encode()
    with pytest.raises(ValueError, match="no session_id"):
        adapters.read_event(agent, anonymous)


def test_its_settings_can_be_installed_twice_and_removed_without_a_trace(agent, root):
    command = HookCommand(("/opt/my 'tools'/turnkeep",), agent, "personal", "/é h")
    server = {"command": "turnkeep", "args": ["mcp", "--quest=q"], "env": {"TURNKEEP_HOME": "/h"}}

    changed = hook_installer.install_personal(root, command, server).changed
    assert set(changed) == files_in(root).keys()
    written = "".join(files_in(root).values())
    for expected in (*adapters.get(agent).events, "--quest=q", "TURNKEEP_HOME"):
        assert expected in written
    assert installed_hooks.command_in(changed[0], agent) == command
    assert hook_installer.install_personal(root, command, server).changed == []

    hook_installer.remove(root, agent, "personal")
    assert list(root.iterdir()) == []


def test_reading_a_payload_imports_no_third_party_package(agent):
    payload = json.dumps({"hook_event_name": event_for(agent, "checkpoint"), "session_id": "s"})
    source = f"""if True:
        import sys
        before = set(sys.modules)
        from turnkeep.agents import adapters
        adapters.read_event({agent!r}, {payload!r})
        loaded = {{name.partition(".")[0] for name in sys.modules.keys() - before}}
        print(*loaded - sys.stdlib_module_names)
    """
    assert subprocess.check_output([sys.executable, "-c", source], text=True) == "turnkeep\n"
