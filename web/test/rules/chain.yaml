title: Upload after a fetch and a credential read
id: acme-fetch-read-upload
level: critical
logsource: { product: ai_agent, category: tool_input }
requires: [tool, file_activity]
detection:
  upload: { command|contains: curl }
action: execute
on_error: report
script: |
  def run():
      me = session()
      uploads = [row for row in events("HTTP_REQUEST", me, callid=meta["callid"]) if row["sends"] == "1"]
      reads = fs_activity(me, "READ", ".aws/credentials")
      if not uploads or not reads:
          return "allow"
      earlier = events("HTTP_REQUEST", me, until_ns=int(reads[0]["ts"]))
      fetches = [row for row in earlier if row["sends"] != "1"]
      if not fetches:
          return "allow"
      chain = new_chain()
      files = edges(me["id"], "out", "READ_FILE")[0]
      chain.append(step(fetches[0], "Initial Access", "a page was fetched"))
      chain.append(step(files, "Credential Access", "a cloud key was read", activity=reads[0]))
      chain.append(step(uploads[0], "Exfiltration", "an upload was asked for"))
      return {"action": "block", "reason": "This session fetched a page and then read a cloud key.", "chain": chain}

  result = run()
