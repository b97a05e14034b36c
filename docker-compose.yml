# A team's server. See docs/operating.md. Variables go in a file called .env beside this one.
name: goldspan

# Docker's default keeps logs without end, on the disk that the database needs.
x-service: &service
  restart: unless-stopped
  logging: {driver: local}

x-goldspan: &goldspan
  <<: *service
  build:
    context: .
    args:
      EXTRAS: ${GOLDSPAN_EXTRAS:-oidc,spacy}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    GOLDSPAN_DATABASE_URL: postgres://goldspan@postgres:5432/goldspan
    GOLDSPAN_REDIS_URL: redis://redis:6379
    PGPASSFILE: /secrets/pgpass
    GOLDSPAN_URL:
    GOLDSPAN_LOG_REQUESTS:
    GOLDSPAN_LOST_SECONDS:
    GOLDSPAN_TAGGER:
    GOLDSPAN_WEBHOOK_URLS:
    GOLDSPAN_OIDC_ISSUER:
    GOLDSPAN_OIDC_CLIENT_ID:
    GOLDSPAN_OIDC_CLIENT_SECRET:
    GOLDSPAN_LLM_URL:
    GOLDSPAN_LLM_MODEL:
    GOLDSPAN_LLM_KEY:
  volumes:
    - home:/data
    - secrets:/secrets:ro
  networks: [default, inside]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-worker: &worker
  <<: *goldspan
  healthcheck:
    test: ["CMD-SHELL", 'find "$$GOLDSPAN_HOME/workers/on-$$(uname -n)" -mmin -1 | grep -q .']
    interval: 20s
    start_period: 1m

services:
  web:
    <<: *goldspan
    command: [goldspan, serve, --host, 0.0.0.0, --port, "8000", --processes, "4"]
    # On loopback, for a TLS proxy on the same machine to reach.
    ports: ["${GOLDSPAN_PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.build_opener(u.ProxyHandler({})).open("http://127.0.0.1:8000/readyz")
      interval: 10s
      start_period: 1m

  # Takes any job. For more: docker compose up --scale worker=3
  worker:
    <<: *worker
    command: [goldspan, worker]

  # Never trains, so that an import or an export does not wait for a tagger.
  quick-worker:
    <<: *worker
    command: [goldspan, worker, --queue, default]

  # Makes the database's password on the first start, and ends.
  secrets:
    build:
      context: .
      args:
        EXTRAS: ${GOLDSPAN_EXTRAS:-oidc,spacy}
    network_mode: none
    volumes: ["secrets:/secrets"]
    working_dir: /secrets
    command:
      - sh
      - -ec
      - |
        umask 077
        [ -s postgres ] || python -c "import secrets; print(secrets.token_hex(32))" > postgres
        [ -s pgpass ] || echo "*:*:*:goldspan:$$(cat postgres)" > pgpass

  postgres:
    <<: *service
    # With Debian's release named: another may sort text differently, which breaks the indexes.
    image: postgres:15-trixie
    shm_size: 256mb
    environment:
      POSTGRES_USER: goldspan
      POSTGRES_PASSWORD_FILE: /secrets/postgres # the image reads it while it is still root
    # Its log would otherwise quote the rows and statements that fail, and so people's text.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/secrets:ro
    networks: [inside]
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, goldspan]
      interval: 5s
      start_period: 1m

  # It carries only the ids of jobs, which are sent again if lost, so it keeps nothing.
  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --save, ""]
    networks: [inside]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

networks:
  inside:
    internal: true

volumes:
  home:
  database:
  secrets:
