# Set DOMAIN and POSTGRES_PASSWORD in a file .env beside this one. See docs/admin.md.
x-wizardlab: &wizardlab
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    DATABASE_URL: postgresql://wizardlab:${POSTGRES_PASSWORD:?}@postgres/wizardlab
    REDIS_URL: redis://redis
    WIZARDLAB_PUBLIC_URL: https://${DOMAIN:?}/
  volumes: ["home:/data"]
  ulimits: { nofile: 65536 }
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *wizardlab
    command: serve --host 0.0.0.0 --port 8000
    deploy: { replicas: 2 }

  worker:
    <<: *wizardlab
    command: worker --queues knowledge

  models: &models
    <<: *wizardlab
    build: { context: .., dockerfile: deploy/Dockerfile, args: { PACKAGE: ".[models]" } }
    command: worker --queues generate,background

  # Optional, in the place of `models`: docker compose --profile gpu up -d --scale models=0
  gpu:
    <<: *models
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: wizardlab
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: { test: pg_isready -h 127.0.0.1 -U wizardlab, interval: 5s }

  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", ""] # It holds nothing that the database lacks.

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment: { DOMAIN: "${DOMAIN:?}", UPSTREAMS: "web:8000" }
    ports: ["80:80", "443:443"]
    ulimits: { nofile: 65536 }
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]

volumes: { home: {}, postgres: {}, certificates: {} }
