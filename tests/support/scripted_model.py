"""Runs a real agent against a scripted model, in a network namespace that has only loopback.

Usage, under `unshare --net`: scripted_model.py FOLDER COMMAND...

The model answers a prompt with a call to run FOLDER/command in the shell, and the result with
"All done.". Each request is appended to FOLDER/requests.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(sys.argv[1])
PORT = 8099
REPLY = "All done."


def codex(body, command):
    done = body["input"][-1].get("type") == "function_call_output"
    item = {"type": "message", "role": "assistant", "id": "m"}
    item["content"] = [{"type": "output_text", "text": REPLY}]
    if command and not done:
        item = {"type": "function_call", "call_id": "c", "name": "exec_command"}
        item["arguments"] = json.dumps({"cmd": command})
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def gemini(body, command):
    part = {"text": REPLY}
    if command and not any("functionResponse" in each for each in body["contents"][-1]["parts"]):
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"totalTokenCount": 1}}]


def chat_completions(body, command):
    """For opencode and Copilot CLI."""
    delta, reason = {"content": REPLY}, "stop"
    if command and body["messages"][-1]["role"] != "tool":
        arguments = json.dumps({"command": command, "description": "Write"})
        call = {"index": 0, "id": "c", "type": "function"}
        call["function"] = {"name": "bash", "arguments": arguments}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    return [
        {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
        "[DONE]",
    ]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with (FOLDER / "requests").open("a") as requests:
            print(json.dumps(body), file=requests)
        answer = codex if "input" in body else gemini if "contents" in body else chat_completions
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        # A request with no tools is an aside, such as for a title.
        for frame in answer(body, body.get("tools") and (FOLDER / "command").read_text()):
            data = frame if isinstance(frame, str) else json.dumps(frame)
            self.wfile.write(f"data: {data}\n\n".encode())

    def log_message(self, *_):
        pass


subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.exit(subprocess.run(sys.argv[2:]).returncode)
