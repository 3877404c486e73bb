# Put POSTGRES_PASSWORD and your settings into .env beside this file. docs/deployment.md has the steps.
name: siteops

# Docker would otherwise keep every line until the disk is full.
x-logging: &logging
  driver: json-file
  options: {max-size: 20m, max-file: "5"}

x-siteops: &siteops
  image: siteops
  pull_policy: never
  env_file: .env
  environment:
    SITEOPS_DATABASE_URL: postgresql://siteops@database/siteops
    SITEOPS_INTERNAL_URL: http://service:8000
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
  volumes: [data:/var/lib/siteops]
  cap_drop: [ALL]
  logging: *logging
  restart: unless-stopped

services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: siteops
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, siteops]
      interval: 5s
      retries: 20
    logging: *logging
    restart: unless-stopped

  service:
    <<: *siteops
    build:
      context: .
      args:
        BASE: ${BASE:-debian:bookworm-slim}
    command: [serve, --no-worker, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      database: {condition: service_healthy}

  worker:
    <<: *siteops
    command: [worker]
    # Chromium opens sites that may be hacked. Its own sandbox needs namespaces and chroot, which Docker's filter forbids.
    security_opt: [seccomp=unconfined]
    shm_size: 1gb
    stop_grace_period: 90s
    healthcheck:
      test: [CMD, siteops, doctor, worker]
      interval: 2m
      timeout: 1m
      start_period: 1m
    depends_on:
      service: {condition: service_healthy}

volumes:
  data:
  database:
