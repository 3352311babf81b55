import pytest

from tests.support.files import write
from tests.support.programs import git
from turnkeep import Ledger


@pytest.fixture
def repo(root, migrated):
    """A quest in a repository with one commit, which has been captured."""
    git(root, "init")
    write(root, {".gitignore": "dist/\n*.log\n", "a.txt": "a\n", "src/b.txt": "b\n"})
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    with Ledger() as ledger:
        quest = ledger.quest(root)
        quest.sync()
        yield quest
