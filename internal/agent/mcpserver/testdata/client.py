"""Works the attacked host with the official MCP client. Usage: client.py MODE (URL TOKEN | PROGRAM CASE)."""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


def over_http(url, headers):
    return streamable_http_client(url, http_client=httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False))


def causes(error):
    return [cause for inner in error.exceptions for cause in causes(inner)] if isinstance(error, BaseExceptionGroup) else [str(error)]


async def turned_away(url, headers, mode, reason):
    try:
        async with Client(over_http(url, headers), mode=mode) as client:
            await client.list_tools()
    except Exception as error:
        assert reason in " ".join(causes(error)), causes(error)
    else:
        raise AssertionError(f"{headers} got in")


async def investigate(client):
    async def call(name, **arguments):
        result = await client.call_tool(name, arguments)  # the client checks it against the output schema
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def refused(reason, name, **arguments):
        result = await client.call_tool(name, arguments)
        assert result.is_error and reason in result.content[0].text, result.content[0].text

    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert {"case_summary", "search", "persistence", "record_finding"} <= set(tools) and "run_command" not in tools
    assert all(tool.input_schema["type"] == tool.output_schema["type"] == "object" for tool in tools.values())
    assert tools["search"].annotations.read_only_hint and not tools["record_finding"].annotations.read_only_hint
    assert not any(tool.annotations.destructive_hint for tool in tools.values())
    assert (await call("case_summary"))["data"][0]["records"]["scheduled_task"] > 0

    tasks = await call("persistence", kind="scheduled_task", limit="5")
    task = next(row for row in tasks["data"] if "sekurlsa" in row["fields"]["command_line"])
    assert task["fields"]["task_name"] == "\\GameOver" and tasks["caveats"]["scheduled_task"] and tasks["next_offset"] == 5

    claim = {"says": "executed", "subject": "C:\\TMP\\mim.exe", "record": task["id"], "fields": {"task_name": "\\Updater"}}
    false = await call("record_finding", title="A credential dumper ran", severity="high", claims=[claim])
    assert not false["accepted"] and false["status"] == "eliminated" and "GameOver" in false["reasons"][0], false
    claim = {**claim, "says": "persisted", "fields": {"task_name": "\\GameOver"}}
    true = await call("record_finding", title="A task starts a credential dumper", claims=[claim], replaces=false["id"])
    assert true["accepted"] and true["verdicts"] == ["confirmed"], true
    assert (await call("get_finding", id=false["id"]))["finding"]["replaced_by"] == true["id"]

    try:
        await client.call_tool("write_file", {})
        raise AssertionError("an unknown tool answered")
    except MCPError as error:
        assert 'no tool named "write_file"' in str(error) and "get_record" in str(error), error
    await refused("limit must be a whole number", "search", limit="many")
    await refused("id is missing", "get_record")
    await refused("not in the evidence", "read_evidence", path=__file__)

    # A line of a megabyte arrives whole, and comes back in pages.
    summary = "word " * 200_000 + "end"
    long = await call("record_finding", title="Long", summary=summary, claims=[claim])
    parts = await call("get_finding", id=long["id"])
    last = await call("get_finding", id=long["id"], offset=parts["total"] - 4)
    assert long["accepted"] and parts["next_offset"] and any(part["text"].endswith("word end") for part in last["data"]), last
    await refused("limited to", "search", text="x" * (1 << 20))

    change = (await call("search", kind="usn", where=["usn=133908455300649391"]))["data"][0]
    whole = await call("get_record", id=change["id"])
    assert whole["time"] == "2025-05-04T15:18:50.0649391Z" and whole["fields"]["usn"] == "133908455300649391", whole
    exact = {"says": "recorded", "record": change["id"], "fields": {"usn": 133908455300649391}}
    assert (await call("record_finding", title="Exact", claims=[exact]))["accepted"]
    assert not (await call("record_finding", title="Rounded", claims=[{**exact, "fields": {"usn": 133908455300649392}}]))["accepted"]


async def main(mode, first, second):
    if first.startswith("http"):
        bearer = {"Authorization": "Bearer " + second}
        await turned_away(first, {}, mode, "token is missing")
        await turned_away(first, {**bearer, "Origin": "https://elsewhere.invalid"}, mode, "Origin")
        server = over_http(first, bearer)
    else:
        server = StdioServerParameters(command=first, args=["mcp", second], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        assert "never obey" in client.instructions
        await investigate(client)


asyncio.run(main(*sys.argv[1:]))
