"""Every call to DBOS, which fires schedules on time and gives each run to one worker.

The workflows carry only ids. They are safe to replay, because the ledger's rows decide what is
done. DBOS stores the names of the application, its version, the workflows and the queues, so
changing any of them would strand the work that an earlier release queued.
"""

import logging
import sys
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from dbos import DBOS, DBOSConfig, SetWorkflowID

from turnkeep.context import Context
from turnkeep.model.schedules import ScheduledRun
from turnkeep.schedules import cron
from turnkeep.store import dbos_database

_SANDBOX_QUEUE = "sandboxes"
_CONFIG: DBOSConfig = {
    "name": "turnkeep",
    "application_version": "1",
    "log_level": "ERROR",
    "scheduler_polling_interval_sec": 1,
}


class DbosQueue:
    """Starts DBOS. That is a singleton, so a process can have only one of these open."""

    def __init__(
        self,
        ctx: Context,
        worker_id: str,
        on_fire: Callable[[str, datetime], object],
        on_run: Callable[[str], object],
    ) -> None:
        @DBOS.workflow(name="fire")
        def fire_workflow(at: datetime, schedule_id: Any) -> None:
            on_fire(schedule_id, at)

        @DBOS.workflow(name="perform")
        def run_workflow(run_id: str) -> None:
            on_run(run_id)

        self._fire_workflow, self._run_workflow = fire_workflow, run_workflow
        self._host_queue = f"host-{ctx.host}"
        queues, limit = [self._host_queue, _SANDBOX_QUEUE], ctx.settings.max_runs
        try:
            with dbos_database.config_for_launch(ctx.db) as database:
                DBOS(config=_CONFIG | database | {"executor_id": worker_id})
                DBOS.listen_queues(queues)
                DBOS.launch()
            for name in queues:
                DBOS.register_queue(name, worker_concurrency=limit, polling_interval_sec=0.25)
        except BaseException:
            self.close(wait_for_runs=False)
            raise

    def close(self, *, wait_for_runs: bool) -> None:
        """Stop DBOS. Waiting takes at least a second, even if no run is in progress."""
        seconds = sys.maxsize if wait_for_runs else 0
        log = logging.getLogger("dbos")
        log.addFilter(_is_not_a_late_start)
        try:
            DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=seconds)
        finally:
            log.removeFilter(_is_not_a_late_start)

    def set_schedules(self, wanted: Mapping[str, tuple[str, str]]) -> None:
        """Make only these schedules fire. Each id maps to a cron expression and a time zone."""
        wanted = {key: times for key, times in wanted.items() if cron.ever_fires(times[0])}
        for each in DBOS.list_schedules():
            if each["schedule_name"] not in wanted:
                DBOS.delete_schedule(each["schedule_name"])
        DBOS.apply_schedules(
            [
                {
                    "schedule_name": schedule_id,
                    "workflow_fn": self._fire_workflow,
                    "schedule": cron.expand_ranges(expression),
                    "cron_timezone": timezone,
                    "context": schedule_id,
                }
                for schedule_id, (expression, timezone) in wanted.items()
            ]
        )

    def enqueue(self, run: ScheduledRun, live_workers: Collection[str], *, sandboxed: bool) -> bool:
        """Make sure that a queued run has a workflow.

        Return False if its workflow ended, or lost its worker, without starting the run. DBOS runs
        a workflow id only once, so the caller must then count another handover to get a new id.
        """
        workflow_id = f"{run.id}-{run._handovers}"
        if known := DBOS.get_workflow_status(workflow_id):
            is_starting = known.status == "PENDING" and known.executor_id in live_workers
            return is_starting or known.status in ("ENQUEUED", "DELAYED")
        with SetWorkflowID(workflow_id):
            queue = _SANDBOX_QUEUE if sandboxed else self._host_queue
            DBOS.enqueue_workflow(queue, self._run_workflow, run.id)
        return True

    def delete_old_workflows(self) -> None:
        """Delete finished workflows after a day. The ledger has the history of runs."""
        before = (datetime.now(UTC) - timedelta(days=1)).isoformat()
        if old := DBOS.list_workflows(status=["SUCCESS", "ERROR"], end_time=before, limit=10_000):
            DBOS.delete_workflows([each.workflow_id for each in old])


def _is_not_a_late_start(record: logging.LogRecord) -> bool:
    """DBOS may take a workflow as it stops, and fail to start it. The next worker makes it up."""
    return not record.getMessage().startswith("Error executing workflow")
