# Copy example.env to .env beside this file, fill it in, and run: docker compose up --build --detach
name: harmtrace

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # rotated

x-harmtrace: &harmtrace
  <<: *service
  image: harmtrace
  pull_policy: never
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    DATABASE_URL: postgres://harmtrace:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/harmtrace
    REDIS_URL: redis://redis:6379/0
    HARMTRACE_PROXIES: ${HARMTRACE_PROXIES:-1}
  volumes: ["data:/data"]
  depends_on:
    web: {condition: service_healthy} # it migrates
    redis: {condition: service_started}

services:
  web:
    <<: *harmtrace
    build: {context: .., dockerfile: docker/Dockerfile}
    command: [harmtrace, serve, --host, 0.0.0.0, --port, "8000", --workers, "${WEB_PROCESSES:-2}"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 5s
      start_period: 10m

  worker:
    <<: *harmtrace
    command: [celery, --quiet, -A, harmtrace, worker, --without-gossip, --without-mingle]
    stop_grace_period: 1m
    deploy:
      replicas: ${WORKERS:-2}

  beat:
    <<: *harmtrace
    command: [celery, --quiet, -A, harmtrace, beat]

  postgres:
    <<: *service
    image: postgres:17
    # A logged statement, or an error's detail, would quote a report.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: harmtrace
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, harmtrace]
      interval: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --save, ""] # it holds nothing that the job table does not

  proxy:
    <<: *service
    image: caddy:2
    command: [caddy, run, --config, /etc/caddy/Caddyfile, --adapter, caddyfile]
    environment:
      HARMTRACE_URL: ${HARMTRACE_URL:?Set it in .env}
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]

volumes:
  data:
  postgres:
  certificates:
