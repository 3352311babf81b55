"""Real git repositories, and what turns in them changed."""

from tests.support.files import write
from tests.support.programs import git


def commit(folder, files=(), message="A change"):
    write(folder, dict(files))
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", message)
    return git(folder, "rev-parse", "HEAD")


def clone(source, folder, *options):
    git(folder.parent, "clone", *options, f"file://{source}", folder)
    return folder


def authors(turn):
    """Who made each of a turn's changes."""
    return {
        each.path: "git" if each.by_git else "ignored" if each.git_ignored else "turn"
        for each in turn.changes
    }
