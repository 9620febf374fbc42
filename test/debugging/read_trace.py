"""Parses a trace strictly, and prints a line for each event: process|thread|phase|name|arguments."""
import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    events = json.load(file)["traceEvents"]
names = {(event["name"], event["pid"], event["tid"]): event["args"]["name"] for event in events if event["ph"] == "M"}
for event in events:
    if event["ph"] == "M":
        continue
    assert event["ts"] > 0 and (event["ph"] != "X" or event["dur"] >= 0)
    process = names["process_name", event["pid"], 0]
    thread = names.get(("thread_name", event["pid"], event["tid"]), "")
    arguments = ",".join(f"{key}={ascii(value)}" for key, value in event["args"].items())
    print(process, thread, event["ph"], event["name"], arguments, sep="|")
