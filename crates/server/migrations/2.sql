-- What became of a finding's action. It is null until the client, or an answer to the call, tells.
ALTER TABLE alerts ADD COLUMN action_outcome TEXT;
ALTER TABLE alerts ADD COLUMN call_key TEXT;
ALTER TABLE alerts ADD COLUMN nanoseconds BIGINT;
CREATE INDEX alerts_by_call ON alerts (call_key) WHERE call_key IS NOT NULL AND action_outcome IS NULL;

-- The call that an observation answers. It is found among its session's, so it needs no index.
ALTER TABLE observations ADD COLUMN action_outcome TEXT;
ALTER TABLE observations ADD COLUMN call_key TEXT;
