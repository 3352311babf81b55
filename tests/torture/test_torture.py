import os

from tests.torture import hook_kills
from tests.torture.killing import torture
from tests.torture.writers import KINDS


def test_nothing_acknowledged_is_lost_to_sigkill_and_one_sync_converges(database, tmp_path):
    url = os.environ.get("TURNKEEP_DATABASE_URL", "sqlite:///ledger.db")
    tally = torture(tmp_path, url, kills=8, seed=database)
    assert all(tally[kind] for kind in KINDS)


def test_each_turn_is_recorded_once_whenever_the_resident_process_is_struck(database, tmp_path):
    url = os.environ.get("TURNKEEP_DATABASE_URL", "sqlite:///ledger.db")
    assert hook_kills.torture(tmp_path, url, blows=5, seed=database).total() == 5
