# The fleet's server with PostgreSQL. docs/packages.md says how to start it.
name: picket

services:
  server:
    build: .
    environment:
      PICKET_DATABASE_URL: postgres://picket@database/picket
      # Outside the URL, a password may have any character.
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?put a password in .env}
      PICKET_PUBLIC_URL: ${PICKET_PUBLIC_URL:-http://127.0.0.1:8440}
      PICKET_BEHIND_PROXY: ${PICKET_BEHIND_PROXY:-false}
    # Other machines enrol only over HTTPS, so a proxy on this one passes their requests on.
    ports: ["127.0.0.1:8440:8440"]
    depends_on:
      database: {condition: service_healthy}
    restart: unless-stopped
    # Open requests get 20 seconds.
    stop_grace_period: 25s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  database:
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_USER: picket
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # While it sets itself up, it answers on its socket but not on TCP.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=picket]
      interval: 5s
      retries: 12
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  database:
