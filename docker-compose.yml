# Driftgate and Postgres for one machine. Anyone who can reach the port may call, so it is
# published on loopback only, and Postgres not at all.
services:
  driftgate:
    build: .
    environment:
      DATABASE_URL: postgres://driftgate@postgres/driftgate
      # Apart from the URL, where a character such as / would have to be escaped.
      PGPASSWORD: ${POSTGRES_PASSWORD:-driftgate}
      DRIFTGATE_ALLOW_ANONYMOUS: "true"
    ports: ["127.0.0.1:8080:8080"]
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 30s
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}
  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: driftgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-driftgate}
    volumes: ["history:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      # Over TCP, which the image only opens once it has made the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=driftgate]
      interval: 2s
      retries: 30
volumes:
  history: {}
