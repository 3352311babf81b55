"""On Linux, taking in the descendants whose parents die, so that they can still be found."""

import os
import sys
from contextlib import suppress

from turnkeep.processes import Process

_PR_SET_CHILD_SUBREAPER = 36

if sys.platform == "linux":

    def adopt() -> None:
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def reap(but: int) -> None:
        """Collect the children that have ended, other than the one that someone is waiting for."""
        with suppress(ChildProcessError):
            peek = os.WEXITED | os.WNOHANG | os.WNOWAIT
            while (ended := os.waitid(os.P_ALL, 0, peek)) and ended.si_pid != but:
                os.waitpid(ended.si_pid, 0)

    def is_adopted(child: int, agent: Process) -> bool:
        """A child older than the agent is the shell's, as `tee` is in `turnkeep run 2> >(tee)`."""
        started = Process.local(child).started
        return bool(started and agent.started and int(started) >= int(agent.started))

else:

    def adopt() -> None:
        """Other systems hand orphans to their first process."""

    def reap(but: int) -> None:
        """There are none to collect."""

    def is_adopted(child: int, agent: Process) -> bool:
        return False
