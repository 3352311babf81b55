import os

from tests.torture.killing import torture
from tests.torture.writers import KINDS


def test_nothing_acknowledged_is_lost_to_sigkill_and_one_sync_converges(database, tmp_path):
    url = os.environ.get("TURNKEEP_DATABASE_URL", "sqlite:///ledger.db")
    tally = torture(tmp_path, url, kills=8, seed=database)
    assert all(tally[kind] for kind in KINDS)
