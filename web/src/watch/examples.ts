// Scripts to start from in the console. The browser test runs each of them.

export const EXAMPLES = new Map([
  [
    "List the sessions",
    `# No event triggers this script, so session() is None.
def run():
    for s in sessions():
        calls = events("TOOL_CALL", s)
        print("%s  %s  %d calls" % (s["name"], s["key"], len(calls)))
    return "allow"

result = run()
`,
  ],
  [
    "Count connections by host",
    `def run():
    counts = {}
    for row in events("CONNECTS"):
        counts[row["host"]] = counts.get(row["host"], 0) + 1
    for host in sorted(counts, key=lambda host: -counts[host]):
        print(counts[host], host)
    return "allow"

result = run()
`,
  ],
  [
    "Draw a kill chain",
    `def run():
    for s in sessions():
        reads = fs_activity(s, "READ", "credentials")
        if not reads:
            continue
        later = events("CONNECTS", s, since_ns=int(reads[0]["ts"]))
        uploads = [row for row in later if row["sends"] == "1"]
        if uploads:
            chain = new_chain(s["id"])
            files = edges(s["id"], "out", "READ_FILE")[0]
            chain.append(step(files, "Credential Access", activity=reads[0]))
            chain.append(step(uploads[0], "Exfiltration"))
            return {"action": "report", "reason": "an upload after a read", "chain": chain}
    print("No session has sent data after it read a file of credentials.")
    return "allow"

result = run()
`,
  ],
  [
    "Show the schema",
    `print(json.indent(json.encode(schema()), indent="  "))
result = "allow"
`,
  ],
]);
