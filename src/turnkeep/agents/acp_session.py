"""An agent that speaks the Agent Client Protocol. Its process can last for many turns."""

import asyncio
import logging
import math
import subprocess
import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any, cast

import acp
from acp import schema
from acp.client.connection import ClientSideConnection
from pydantic import ValidationError

from turnkeep.agents import acp_client, catalog
from turnkeep.agents.acp_client import Client
from turnkeep.agents.acp_transcript import AcpTranscript
from turnkeep.agents.launcher import Launch, Launched, launch, note_agent
from turnkeep.agents.session import ErrorOutput, Request
from turnkeep.model import Outcome, names
from turnkeep.model.units import MIB
from turnkeep.settings import Agent
from turnkeep.store.stretches import Thread
from turnkeep.summary import refresher
from turnkeep.turns.open_turn import MAX_NAME_LENGTH, Ending, OpenTurn

log = logging.getLogger("turnkeep")


_PROTOCOL_VERSION = 1
_MAX_MESSAGE_BYTES = 64 * MIB
_STOPS = {
    "end_turn": Ending(Outcome.SUCCESS),
    "cancelled": Ending(Outcome.CANCELLED),
    "refusal": Ending(Outcome.FAILURE, error="The agent refused."),
}


class AcpSession:
    """The SDK is asynchronous, so a session has a thread with an event loop."""

    def __init__(self, agent: Agent, resume: str | None, *, lasting: bool) -> None:
        self._definition = agent
        self._resume = resume
        self._lasting = lasting
        self._client = Client(self._send_cancel)
        self._agent: Launched | None = None
        self._connection: ClientSideConnection | None = None
        self._sign_in: acp_client.SignIn | None = None
        self._id: str | None = None
        self._cancelled = self._closed = False
        self._pipes: list[asyncio.BaseTransport] = []

    def prompt(self, turn: OpenTurn, request: Request) -> Future[Ending]:
        if self._agent:
            note_agent(turn, self._agent)
        else:
            self._start(turn, math.inf if self._lasting else request.seconds)
        self._cancelled = False
        return asyncio.run_coroutine_threadsafe(self._prompt(turn, request), self._loop)

    def cancel(self) -> None:
        asyncio.run_coroutine_threadsafe(self._send_cancel(), self._loop)

    def close(self) -> None:
        if self._agent and not self._closed:
            self._closed = True
            self._agent.stop(interrupt=False, skip_grace=lambda: False)
            self._loop.call_soon_threadsafe(self._over.set)
            self._thread.join(5)
            with suppress(subprocess.TimeoutExpired):
                self._agent.process.wait(1)

    def is_open(self) -> bool:
        return bool(self._id and self._agent and self._agent.process.poll() is None)

    def _start(self, turn: OpenTurn, seconds: float) -> None:
        ctx, workspace = turn.slot.ctx, turn.slot.workspace
        variables = catalog.variables(ctx, workspace, self._definition)
        agent = launch(turn, Launch(self._definition.command, workspace.path, seconds, variables))
        assert agent.process.stderr
        self._error_output = ErrorOutput(agent.process.stderr, redact=ctx.settings.redact)
        self._loop, self._over = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._run_loop, name="turnkeep-acp", daemon=True)
        self._thread.start()
        self._agent = agent

    def _run_loop(self) -> None:
        async def until_closed() -> None:
            await self._over.wait()
            if self._connection:
                with suppress(OSError, acp.RequestError):
                    await self._connection.close()
            for pipe in self._pipes:
                pipe.close()

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(until_closed())

    async def _prompt(self, turn: OpenTurn, request: Request) -> Ending:
        self._client.message = ""
        try:
            ending = await self._converse(turn, request)
        except acp.RequestError as error:
            cause = " ".join(str(each) for each in (error, error.data) if each)
            if self._sign_in and acp_client.needs_sign_in(error):
                cause = f"{cause.rstrip('.')}. {self._sign_in.advice()}"
            ending = Ending(Outcome.FAILURE, error=f"The agent reported an error: {cause}")
        except ValidationError as error:
            cause = f"The agent's reply is not valid ACP: {names.one_line(str(error), 400)}"
            ending = Ending(Outcome.FAILURE, error=cause)
        except OSError:
            ending = await asyncio.to_thread(self._gone, turn)
        finally:
            self._client.stop_serving()
        return replace(ending, message=self._client.message or None)

    async def _converse(self, turn: OpenTurn, request: Request) -> Ending:
        texts = [request.prompt]
        if not self._id and await self._open(turn):
            texts.insert(
                0, await asyncio.to_thread(refresher.for_agent, turn.slot.ctx, turn.quest_id)
            )
        assert self._connection
        assert self._id
        thread = Thread(self._definition.name, self._id[:MAX_NAME_LENGTH])
        transcript = await asyncio.to_thread(AcpTranscript, turn, thread, request.prompt)
        if not self._cancelled:
            await asyncio.to_thread(request.opened, self._id)
        if self._cancelled:
            self._id = None  # It may never have been given the summary.
            return _STOPS["cancelled"]
        self._client.serve(turn, request, transcript)
        blocks: list[Any] = [
            schema.TextContentBlock(type="text", text=names.storable(text)) for text in texts
        ]
        asked = asyncio.ensure_future(self._connection.prompt(session_id=self._id, prompt=blocks))
        response = await self._unless_it_dies(asked)
        transcript.note_usage(response.usage)
        reason = response.stop_reason
        return _STOPS.get(reason) or Ending(Outcome.FAILURE, error=f"The agent hit {reason}.")

    async def _unless_it_dies(
        self, asked: asyncio.Future[schema.PromptResponse]
    ) -> schema.PromptResponse:
        """Wait for the reply or the agent's death. A child of it may keep its output open."""
        assert self._agent
        while not asked.done():
            dead = self._agent.process.poll() is not None
            await asyncio.wait([asked], timeout=0.5)
            if dead and asked.cancel():
                raise ConnectionError
        return asked.result()

    async def _open(self, turn: OpenTurn) -> bool:
        """Load the conversation if the agent can, or else start one. Return whether it is new."""
        self._connection = connection = await self._connect()
        we = schema.Implementation(name="turnkeep", version=version("turnkeep"))
        hello = await connection.initialize(_PROTOCOL_VERSION, client_info=we)
        self._sign_in = sign_in = acp_client.SignIn(self._definition, connection, hello)
        able = hello.agent_capabilities
        place: dict[str, Any] = {"cwd": turn.slot.workspace.path, "mcp_servers": _servers(turn)}
        if self._resume and able and able.load_session:
            try:
                await sign_in.around(
                    partial(connection.load_session, session_id=self._resume, **place)
                )
            except acp.RequestError as error:
                if acp_client.needs_sign_in(error):
                    raise  # The conversation is still there, for after the sign-in.
                log.warning("The agent can't load its conversation, so it starts anew: %s", error)
            else:
                self._id = self._resume
                return False
        self._id = (await sign_in.around(partial(connection.new_session, **place))).session_id
        return True

    async def _connect(self) -> ClientSideConnection:
        assert self._agent
        process, reader = self._agent.process, asyncio.StreamReader(_MAX_MESSAGE_BYTES)
        reading, _ = await self._loop.connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(reader), process.stdout
        )
        writing, flow = await self._loop.connect_write_pipe(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), process.stdin
        )
        self._pipes = [reading, writing]
        writer = asyncio.StreamWriter(writing, flow, None, self._loop)
        # It has none of the optional parts: the agent uses its own files and terminals.
        return acp.connect_to_agent(cast(acp.Client, self._client), writer, reader)

    async def _send_cancel(self) -> None:
        self._cancelled = True
        if self._connection and self._id:
            with suppress(OSError):
                await self._connection.cancel(session_id=self._id)

    def _gone(self, turn: OpenTurn) -> Ending:
        assert self._agent
        started, self._id = self._id, None
        with suppress(subprocess.TimeoutExpired):
            self._agent.process.wait(1)
        code = self._agent.process.returncode
        if code and not turn.over.is_set() and (cause := self._agent.was_lost()):
            return Ending(Outcome.SANDBOX_ERROR, error=cause)
        how = "closed its output" if code is None else f"exited with {code}"
        when = "gave its final response" if started else "spoke ACP"
        error = self._error_output.after(f"The agent {how} before it {when}.")
        return Ending(Outcome.NO_RESPONSE if started else Outcome.SANDBOX_ERROR, error=error)


def _servers(turn: OpenTurn) -> list[schema.McpServerStdio]:
    if not (found := catalog.mcp_server(turn.slot.ctx, turn.slot.workspace)):
        return []
    (command, *args), variables = found
    env = [schema.EnvVariable(name=name, value=value) for name, value in variables.items()]
    return [schema.McpServerStdio(name="turnkeep", command=command, args=args, env=env)]
