"""Transcripts in the shape that Claude Code writes, and a search of all that a ledger stores."""

import json
import re
import subprocess
import uuid
import zlib
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa
import zstandard

MODEL = "claude-sonnet-4-5"


class ClaudeFile:
    def __init__(self, root, session="one", *, subagent=None, at=None):
        """Lines are written at the time `at`, or else now."""
        self.session, self.at = session, at
        self._common = {"cwd": str(root), "sessionId": session, "isSidechain": bool(subagent)}
        project = Path.home() / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(root))
        self.path = project / f"{session}.jsonl"
        if subagent:
            self._common["agentId"] = subagent
            self.path = project / session / f"subagents/agent-{subagent}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def line(self, kind, **fields):
        at = (self.at or datetime.now(UTC)).isoformat()
        own = {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": at}
        return json.dumps(self._common | own | fields) + "\n"

    def append(self, text):
        with self.path.open("a") as file:
            file.write(text)

    def prompt(self, text, **fields):
        self.append(self.line("user", message={"role": "user", "content": text}, **fields))

    def reply_lines(self, *blocks, model=MODEL):
        """One request of 100 fresh, 1,000 cached and 50 output tokens, in a line for each block."""
        message = {"id": f"msg_{uuid.uuid4().hex}", "model": model}
        usage = {"input_tokens": 100, "cache_read_input_tokens": 1000}
        outputs = [1] * (len(blocks) - 1) + [50]
        return "".join(
            self.line(
                "assistant",
                message=message | {"content": [block], "usage": usage | {"output_tokens": count}},
            )
            for block, count in zip(blocks, outputs, strict=True)
        )

    def reply(self, text, **options):
        thinking = {"type": "thinking", "thinking": "Hmm"}
        self.append(self.reply_lines(thinking, {"type": "text", "text": text}, **options))

    def tool(self, name, given, result):
        call = f"toolu_{uuid.uuid4().hex}"
        self.append(
            self.reply_lines({"type": "tool_use", "id": call, "name": name, "input": given})
        )
        block = {"type": "tool_result", "tool_use_id": call, "content": result}
        again = {"stdout": result, "lines": result.split("\n")}
        self.append(self.line("user", message={"content": [block]}, toolUseResult=again))

    def exchange(self, prompt, reply, **options):
        self.prompt(prompt)
        self.reply(reply, **options)


def said(entries):
    return [(each.role, each.text) for each in entries]


class Haystack:
    """A text that is too long for pytest to show."""

    def __init__(self, text):
        self._text = text

    def __contains__(self, needle):
        return needle in self._text


def all_stored(ledger):
    """Every byte in the ledger's home and its database, with what is compressed unpacked."""
    ctx, parts = ledger._caller.ctx, []
    for file in ctx.settings.home.rglob("*"):
        if file.suffix == ".pack":
            unpacker = zstandard.ZstdDecompressor()
            parts.append(unpacker.stream_reader(file.read_bytes(), read_across_frames=True).read())
        elif file.is_file():  # Opening the database here would drop this process's locks on it.
            parts.append(subprocess.check_output(["cat", file]))
    with ctx.db.read() as tx:
        parts += map(zlib.decompress, tx.exec_driver_sql("SELECT text FROM passages").scalars())
        for table in () if ctx.db.file else sa.inspect(tx).get_table_names("turnkeep"):
            parts.append(repr(tx.exec_driver_sql(f"SELECT * FROM {table}").all()).encode())
    return Haystack(b"\n".join(parts).decode("latin-1"))
