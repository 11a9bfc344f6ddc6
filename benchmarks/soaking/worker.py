"""The soak's `command` worker. It asks the model with a secret in hand, and then works on its files."""

import json
import os
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

task = json.loads(sys.stdin.readline())
name, verb = task["payload"]["task"].split()
note = f"{name} holds {os.environ['SOAK_SECRET']} today."

connection = HTTPConnection(urlsplit(os.environ["OPENAI_BASE_URL"]).netloc)
body = {"model": "chat", "max_tokens": 500, "messages": [{"role": "user", "content": note}]}
headers = {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}", "x-session-id": name}
try:
    connection.request("POST", "/v1/chat/completions", json.dumps(body), headers)
    reply = json.load(connection.getresponse())
except OSError as error:  # in an outage. A traceback would be taken for the daemon's own
    sys.exit(str(error))
if "error" in reply:
    sys.exit(reply["error"]["message"])

attached = "".join(Path(path).read_bytes().decode() for path in task["attachments"])
if verb == "edit":
    with Path("app.py").open("ab") as file:
        file.write(attached.upper().encode())
    Path("logo.bin").rename("moved.bin")
parts = [{"text": f"{name} was heard: {note in reply['choices'][0]['message']['content']}"}]
if verb == "shout":
    parts.append({"text": attached.upper(), "filename": "loud.txt"})
if verb == "tell":
    parts.append({"text": note})
print(json.dumps({"parts": parts}))
