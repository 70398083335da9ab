# The fleet's server, with its console. compose.yaml runs it with PostgreSQL.

FROM node:24-bookworm-slim AS node

FROM rust:1.95.0-bookworm AS build
COPY --from=node /usr/local/ /usr/local/
WORKDIR /picket
COPY . .
# The server checks and replays scripts with picket-script, which is built alone.
RUN cargo build --locked --release --package picket-server \
 && cargo build --locked --release --package picket-script --features worker \
 && cargo xtask notices >NOTICES

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/picket picket
COPY --from=build /picket/target/release/picket-server /picket/target/release/picket-script /usr/local/bin/
COPY --from=build /picket/LICENSE /picket/NOTICES /usr/local/share/doc/picket/

USER 10001:10001
ENV HOME=/var/lib/picket PICKET_LISTEN=0.0.0.0:8440
# Without PICKET_DATABASE_URL, SQLite keeps the data here.
VOLUME /var/lib/picket
EXPOSE 8440
# A certificate does not name loopback.
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD curl -fsS --insecure --noproxy '*' "http${PICKET_TLS_CERT:+s}://127.0.0.1:${PICKET_LISTEN##*:}/readyz" || exit 1
ENTRYPOINT ["picket-server"]
