"""A one-tool MCP server, written by hand because the SDK takes most of a second to import."""

import json
import sys

SHOUT = {
    "name": "shout",
    "description": "Repeat a text in capitals.",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}},
}


def answer(method, parameters):
    match method:
        case "initialize":
            server = {"capabilities": {"tools": {}}, "serverInfo": {"name": "probe", "version": "1"}}
            return {"result": server | {"protocolVersion": parameters["protocolVersion"]}}
        case "tools/list":
            return {"result": {"tools": [SHOUT]}}
        case "tools/call":
            return {
                "result": {"content": [{"type": "text", "text": parameters["arguments"]["text"].upper()}]}
            }
    return {"error": {"code": -32601, "message": "Method not found"}}


for message in map(json.loads, sys.stdin):
    if "id" in message:
        reply = answer(message["method"], message.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
