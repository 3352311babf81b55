"""Usage: python -m turnkeep.daemon HOME LOCK. Only `service/daemon_control.py` runs this."""

import gc
import sys
from pathlib import Path

gc.disable()  # Imports make many objects and no garbage.

from turnkeep.daemon import server  # noqa: E402

server.main(Path(sys.argv[1]), lock=int(sys.argv[2]))
