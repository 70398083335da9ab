#!/bin/sh
# Runs a throw-away PostgreSQL until standard input ends, and prints the folder of its socket.
# The arguments go to `postgres`. POSTGRES_BIN names the folder of its programs, if they are not found.
set -eu
for folder in "${POSTGRES_BIN:-}" /usr/lib/postgresql/*/bin; do
  [ -x "$folder/initdb" ] && PATH=$folder:$PATH && break
done
command -v initdb >/dev/null || { echo "PostgreSQL is not installed; install it, or set POSTGRES_BIN" >&2; exit 1; }

data=$(mktemp -d /tmp/picket-postgres.XXXXXX)
cd "$data"
as=
if [ "$(id -u)" = 0 ]; then
  chown nobody "$data"
  as="setpriv --reuid=nobody --regid=$(id -g nobody) --clear-groups"
fi
trap '$as pg_ctl -D "$data" -m immediate stop >/dev/null 2>&1; rm -rf "$data"' EXIT
trap exit HUP INT TERM
$as initdb -D "$data" -U picket -A trust -E UTF8 --no-locale --no-sync >/dev/null
$as pg_ctl -D "$data" -l "$data/log" -w -o "-k $data -c listen_addresses= $*" start >/dev/null
echo "$data"
cat >/dev/null
