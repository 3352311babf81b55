"""Runs a real agent against a scripted model, in a network namespace that has only loopback.

Usage, under `unshare --net`: scripted_model.py FOLDER COMMAND...

The model answers a prompt with a call to run FOLDER/command in the shell, and the result with
"All done.". If the prompt has the word "Delegate", it asks a subagent instead. Each request is
appended to FOLDER/requests, and the tokens that it was said to take to FOLDER/tokens.
"""

import json
import re
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(sys.argv[1])
PORT = 8099
REPLY = "All done."
PART = "Do your part"
THOUGHTS = 7


class Tokens(NamedTuple):
    fresh: int
    cached: int
    # This includes the thoughts.
    output: int


def new_id(kind):
    return f"{kind}_{uuid.uuid4().hex}"


def next_call(last, is_result, shell, subagent):
    """Return the name and the arguments of the tool to call, if any."""
    if is_result:
        return None
    # The summary, which comes with some prompts, quotes earlier ones.
    return subagent if re.search("(?<!Prompt: )Delegate", json.dumps(last)) else shell


def claude(body, command, tokens):
    last = next(each for each in reversed(body["messages"]) if each["role"] == "user")
    task = {"description": "A part", "prompt": PART, "run_in_background": False}
    is_result = not command or '"tool_result"' in json.dumps(last)
    call = next_call(last, is_result, ("Bash", {"command": command}), ("Agent", task))
    text = {"type": "text", "text": ""}
    blocks = [(text, {"type": "text_delta", "text": "On it." if call else REPLY})]
    if call:
        use = {"type": "tool_use", "id": new_id("toolu"), "name": call[0], "input": {}}
        blocks.append((use, {"type": "input_json_delta", "partial_json": json.dumps(call[1])}))
    usage = {"input_tokens": tokens.fresh, "cache_read_input_tokens": tokens.cached}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "content": []}
    message |= {"model": body["model"], "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message}
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": tokens.output}}
    yield {"type": "message_stop"}


def codex(body, command, tokens):
    last = body["input"][-1]
    is_result = not command or last.get("type") == "function_call_output"
    item = {"type": "message", "role": "assistant", "id": new_id("msg")}
    item["content"] = [{"type": "output_text", "text": REPLY}]
    shell, subagent = ("exec_command", {"cmd": command}), ("spawn_agent", {"message": PART})
    if call := next_call(last, is_result, shell, subagent):
        item = {"type": "function_call", "call_id": new_id("call"), "name": call[0]}
        item["arguments"] = json.dumps(call[1])
        item |= {"namespace": "multi_agent_v1"} if call is subagent else {}
    elif "agent_id" in str(last.get("output")):
        waiting = {"targets": [json.loads(last["output"])["agent_id"]]}
        item = {"type": "function_call", "call_id": new_id("call"), "name": "wait_agent"}
        item |= {"arguments": json.dumps(waiting), "namespace": "multi_agent_v1"}
    usage = {
        "input_tokens": tokens.fresh + tokens.cached,
        "input_tokens_details": {"cached_tokens": tokens.cached},
        "output_tokens": tokens.output,
        "output_tokens_details": {"reasoning_tokens": THOUGHTS},
        "total_tokens": sum(tokens),
    }
    response = {"id": new_id("resp")}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response | {"usage": usage}},
    ]


def gemini(body, command, tokens):
    last = body["contents"][-1]
    is_result = not command or any("functionResponse" in each for each in last["parts"])
    task = {"agent_name": "generalist", "prompt": PART}
    call = next_call(
        last, is_result, ("run_shell_command", {"command": command}), ("invoke_agent", task)
    )
    if not call and '"complete_task"' in json.dumps(body.get("tools")):
        call = "complete_task", {"result": {"response": REPLY}}
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": REPLY}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {
        "promptTokenCount": tokens.fresh + tokens.cached,
        "cachedContentTokenCount": tokens.cached,
        "candidatesTokenCount": tokens.output - THOUGHTS,
        "thoughtsTokenCount": THOUGHTS,
        "totalTokenCount": sum(tokens),
    }
    return [{"candidates": [candidate], "usageMetadata": usage}]


def chat_completions(body, command, tokens):
    """For opencode and Copilot CLI."""
    last, delta, reason = body["messages"][-1], {"content": REPLY}, "stop"
    task = {"description": "A part", "prompt": PART}
    is_copilot = "agent_type" in json.dumps(body.get("tools")).replace("subagent_type", "")
    task |= (
        {"agent_type": "general-purpose", "name": "part"}
        if is_copilot
        else {"subagent_type": "general"}
    )
    shell = "bash", {"command": command, "description": "Write"}
    if call := next_call(last, not command or last["role"] == "tool", shell, ("task", task)):
        use = {"index": 0, "id": new_id("call"), "type": "function"}
        use["function"] = {"name": call[0], "arguments": json.dumps(call[1])}
        delta, reason = {"tool_calls": [use]}, "tool_calls"
    usage = {
        "prompt_tokens": tokens.fresh + tokens.cached,
        "prompt_tokens_details": {"cached_tokens": tokens.cached},
        "completion_tokens": tokens.output,
        "completion_tokens_details": {"reasoning_tokens": THOUGHTS},
        "total_tokens": sum(tokens),
    }
    head = {"id": new_id("chatcmpl"), "model": body["model"]}
    return [
        head | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        head | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        "[DONE]",
    ]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        size = len(json.dumps(body))
        tokens = Tokens(100 + size % 97, 1000 + size % 89, 20 + size % 13)
        with (FOLDER / "requests").open("a") as requests, (FOLDER / "tokens").open("a") as counts:
            print(json.dumps(body), file=requests)
            print(json.dumps([*tokens, bool(body.get("tools"))]), file=counts)
        answer = codex if "input" in body else gemini if "contents" in body else chat_completions
        answer = claude if self.path.startswith("/v1/messages") else answer
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        # A request with no tools is an aside, such as for a title.
        for frame in answer(body, body.get("tools") and (FOLDER / "command").read_text(), tokens):
            event = f"event: {frame['type']}\n" if answer is claude else ""
            data = frame if isinstance(frame, str) else json.dumps(frame)
            self.wfile.write(f"{event}data: {data}\n\n".encode())

    def log_message(self, *_):
        pass


subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.exit(subprocess.run(sys.argv[2:]).returncode)
