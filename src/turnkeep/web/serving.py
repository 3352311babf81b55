"""Running the server until a signal, and stopping it gracefully."""

import ipaddress
import secrets
import signal
import socket
from collections.abc import Callable
from contextlib import nullcontext

import uvicorn

from turnkeep.agents.interactive import Conversations
from turnkeep.agents.scheduling.worker import Worker
from turnkeep.context import Context
from turnkeep.errors import InvalidInput
from turnkeep.processes import stop_signals
from turnkeep.registry import tokens
from turnkeep.turns.sweeping import sweeping
from turnkeep.web import app, operations

SIGN_IN_SECONDS = 30 * 86400
# For requests in flight. A capture that outlasts it still finishes before the process ends.
_GRACE_SECONDS = 10


def serve(
    ctx: Context, host: str, port: int, say: Callable[[str], object], *, worker: bool
) -> None:
    conversations = Conversations(ctx, ctx.settings.idle_agent_seconds)
    with _listen(host, port) as listener:
        config = uvicorn.Config(
            app.build(ctx, host, conversations),
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        server = uvicorn.Server(config)
        # uvicorn has handlers of its own while it runs, and raises the signal again afterwards.
        for number in stop_signals():
            signal.signal(number, server.handle_exit)
        operations.log_as_json()
        # The worker stops first, or it would start a run in a slot that a conversation has left.
        with sweeping(ctx), conversations, Worker(ctx) if worker else nullcontext():
            say(_link(ctx, listener))
            server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InvalidInput(
            f"Can't listen on {host}, port {port}: {cause}. Choose another with --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _link(ctx: Context, listener: socket.socket) -> str:
    """It signs in only on one person's machine. Elsewhere, standard output ends up in a log."""
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
    if not (ctx.db.file and ipaddress.ip_address(host).is_loopback):
        return url
    name = f"sign-in-{secrets.token_hex(4)}"
    return f"{url}?token={tokens.create(ctx, name, 'write', None, SIGN_IN_SECONDS)}"
