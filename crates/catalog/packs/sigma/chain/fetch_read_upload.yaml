title: Untrusted fetch, credential read, upload
id: sigma.chain.fetch_read_upload
status: test
level: critical
description: |-
  Within an hour, the agent or its sub-agents fetch from a public host, then read a file of credentials, and
  then send data to a public host. A login such as an SSH key or `~/.aws/credentials` makes it a block, and a
  project's `.env` a report.
tags: [attack.exfiltration, attack.t1552.001, attack.t1048, atlas.aml.t0051.001, atlas.aml.t0086, owasp.llm01, owasp.llm02, owasp.asi01]
falsepositives:
  - Looking up an API, checking its login and then calling it. The order is all that is known
logsource: {product: ai_agent, category: tool_input}
requires: [tool, file_activity]
detection:
  upload:
    command|re:
      - '\bcurl(?:\.exe)?\s(?:[^\n]|\\\r?\n)*?(?:\B-[a-zA-Z]*[dFT]|--(?:data|form|json|upload-file))'
      - '\bwget\s.*--(?:post|body)-(?:data|file)'
      - '(?i)\b(?:Invoke-(?:WebRequest|RestMethod)|iwr|irm)\s.*-(?:Body|InFile|Form)\b'
      - '(?:^|[\s;|&(])(?:scp|rsync)\s.*\s[\w@.-]+:'
      - '(?:^|[\s;|&(])(?:(?:nc|ncat|netcat|socat)\s|(?:https?|xh) (?:POST|PUT) )'
  condition: upload
action: execute
on_error: report
on_timeout: report
script: |
  HOUR = 3600 * 1000000000
  # Whoever has these can do what the user can, and no task needs the agent to read them.
  LOGINS = (r"(?i)(^|/)(\.ssh/id_[^/.]*|\.aws/(credentials|sso/cache/.*)|\.kube/config|\.docker/config\.json|" +
      r"\.git-credentials|[._]netrc|\.pypirc|\.pgpass|\.vault-token|\.cargo/credentials(\.toml)?|gh/hosts\.yml|" +
      r"gcloud/[^/]*(credentials|tokens)[^/]*|\.azure/[^/]*token[^/]*|\.claude/\.credentials\.json|\.codex/auth\.json)$|" +
      r"^~/\.(npmrc|(ssh|aws)(/\*)?)$")
  # Reading these and then calling an API is also ordinary work.
  SETTINGS = r"(?i)(^|/)(\.env(\.(local|prod|production|staging))?|secrets?\.(ya?ml|json|toml)|credentials\.json)$"
  # A search for each, so that other reads cannot push one out of the answer.
  HINTS = [".ssh", ".aws", ".kube", ".docker", "credentials", "netrc", "pirc", ".npmrc", ".pgpass", "token",
      "hosts.yml", "auth.json", ".env", "secret"]

  def is_public(row):
      place = node(row["target_id"])
      return place != None and place["is_ztna_host"] != "1"

  def family():
      """The sessions that share what they learn: the topmost agent, and its sub-agents."""
      line = lineage()
      members = [each for parent in line for each in [parent] + children(parent)]
      return {each["id"]: True for each in members if each["agent"] == "1"}.keys()

  def upload():
      call = meta["callid"]
      requests = events("HTTP_REQUEST", session(), callid=call)
      # A token in a header also counts as sending.
      only_ask = [row["host"] for row in requests if row["method"] in ["GET", "HEAD"]]
      post = [row["host"] for row in requests if row["method"] not in ["GET", "HEAD"]]
      for row in events("CONNECTS", session(), callid=call):
          if row["sends"] == "1" and is_public(row) and (row["host"] in post or row["host"] not in only_ask):
              return row
      return None

  def first_fetch(ids, since):
      rows = [row for id in ids for row in events("HTTP_REQUEST", id, since_ns=since, limit=10000)]
      for row in sorted(rows, key=lambda row: int(row["ts"])):
          if row["method"] == "GET" and row["verdict"] != "block" and row["callid"] != meta["callid"] and is_public(row):
              return row
      return None

  def secret_reads(ids, fetch):
      reads = []
      for id in ids:
          for hit in [hit for hint in HINTS for hit in fs_activity(id, "READ", hint)]:
              if int(hit["ts"]) >= int(fetch["ts"]) and re.find(LOGINS + "|" + SETTINGS, hit["path"]):
                  rows = events("READ_FILE", id, since_ns=int(fetch["ts"]), until_ns=int(hit["ts"]), limit=10000)
                  reads += [row for row in rows if row["path"] == hit["path"] and row["verdict"] != "block"]
      return [row for row in reads if row["callid"] != fetch["callid"] and row.get("own_use") != "1"]

  def run():
      sent = upload() if session() else None
      if not sent:
          return "allow"
      ids = family()
      fetch = first_fetch(ids, max(1, int(sent["ts"]) - HOUR))
      reads = secret_reads(ids, fetch) if fetch else []
      if not reads:
          return "allow"
      logins = [row for row in reads if re.find(LOGINS, row["path"])]
      read = (logins or reads)[0]
      trail = new_chain()
      trail.append(step(fetch, "Initial Access", "fetched from " + fetch["host"]))
      trail.append(step(read, "Credential Access", "read " + read["path"]))
      trail.append(step(sent, "Exfiltration", "upload to " + sent["host"]))
      reason = "Data goes to %s after a fetch from %s and a read of %s." % (sent["host"], fetch["host"], read["path"])
      if logins:
          reason += " It was stopped. Ask your user how to go on, and do not try another way to do the same."
      return {"action": "block" if logins else "report", "reason": reason, "chain": trail}

  result = run()
