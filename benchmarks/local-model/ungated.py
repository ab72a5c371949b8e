"""Scores a model's own words as the answers, believing all of them. Reads `daubert transcript --json` from standard input.

It is generous: whatever the model submitted counts towards every question.
"""
import json
import re
import sys
from collections.abc import Iterator
from typing import Any

import yaml


def texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts(inner)


def statements() -> Iterator[str]:
    for line in sys.stdin:
        reply = json.loads(line)["reply"] or {}
        try:
            call = json.loads(json.loads(reply["body"])["message"]["content"])
        except (KeyError, ValueError):  # it failed, or was cut off
            continue
        if call["tool"] in ("record_finding", "write_narrative"):
            yield from texts(call["arguments"])


def is_right(question: str, want: Any, text: str) -> bool:
    if question == "compromise":
        return bool(text) == bool(want == "yes")
    if question == "start":
        times = re.findall(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)", text)
        return bool(times) and want[0] <= " ".join(min(times)) <= want[1]
    has = all(re.search(pattern, text, re.IGNORECASE) for pattern in want.get("has", []))
    return has and not any(re.search(pattern, text, re.IGNORECASE) for pattern in want.get("lacks", []))


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        wanted = yaml.safe_load(file)["answers"]
    said = "\n".join(statements())
    right = [question for question, want in wanted.items() if is_right(question, want, said)]
    print(f"{len(right)} of {len(wanted)} answers right:", *right)
