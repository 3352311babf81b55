from contextlib import contextmanager

import pytest

from tests.support.transcripts import ClaudeFile


@pytest.fixture
def file(root):
    return ClaudeFile(root)


@pytest.fixture
def turn(hook, file):
    """A turn of Claude Code's. The block writes what comes between its prompt and its reply."""

    @contextmanager
    def take(prompt, reply="Done", file=file, written_as=None, **options):
        common = {"session": file.session, "transcript_path": str(file.path)}
        hook("UserPromptSubmit", prompt=prompt, **common)
        file.prompt(written_as or prompt)
        yield
        if reply:
            file.reply(reply, **options)
        hook("Stop", last_assistant_message=reply, **common)

    return take


@pytest.fixture
def exchange(turn):
    def take(*arguments, **options):
        with turn(*arguments, **options):
            pass

    return take
