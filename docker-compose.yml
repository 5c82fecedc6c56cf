# Assay with a ClickHouse and a Redis of its own. docs/running/install.md lists what .env may set.
name: assay

services:
  assay:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      clickhouse: {condition: service_healthy}
      redis: {condition: service_healthy}
    env_file:
      - {path: .env, required: false}
    environment:
      ASSAY_CLICKHOUSE: clickhouse://assay@clickhouse:9000/assay
      ASSAY_CLICKHOUSE_PASSWORD_FILE: /passwords/clickhouse
      ASSAY_CLICKHOUSE_HTTP: http://clickhouse:8123
      ASSAY_REDIS: redis://redis:6379/0
      ASSAY_REDIS_PASSWORD_FILE: /passwords/redis
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - assay:/data
      - passwords:/passwords:ro

  # Keeps each password in a file: the one in .env, else the one that it had, else a random one.
  passwords:
    image: redis:7.4.6-alpine
    network_mode: none
    environment:
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:-}
      REDIS_PASSWORD: ${REDIS_PASSWORD:-}
    entrypoint:
      - sh
      - -euc
      - |
        keep() {
          if [ -n "$$2" ]; then
            printf %s "$$2" > "/passwords/$$1"
          elif [ ! -s "/passwords/$$1" ]; then
            head -c 32 /dev/urandom | sha256sum | head -c 32 > "/passwords/$$1"
          fi
        }
        keep clickhouse "$$CLICKHOUSE_PASSWORD"
        keep redis "$$REDIS_PASSWORD"
        keep shards ""
    volumes:
      - passwords:/passwords

  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    restart: unless-stopped
    stop_grace_period: 1m
    depends_on: &after-passwords
      passwords: {condition: service_completed_successfully, restart: true}
    environment:
      CLICKHOUSE_SKIP_USER_SETUP: "1" # the logins are in the config below
    # The server gets a hash, since the image would paste a password into XML.
    entrypoint:
      - sh
      - -euc
      - |
        ASSAY_PASSWORD_SHA256=$$(printf %s "$$(cat /passwords/clickhouse)" | sha256sum | head -c 64)
        export ASSAY_PASSWORD_SHA256
        exec /entrypoint.sh
    ulimits:
      nofile: {soft: 262144, hard: 262144}
    ports:
      - 127.0.0.1:8123:8123
      - 127.0.0.1:9000:9000
    volumes:
      - clickhouse:/var/lib/clickhouse
      - passwords:/passwords:ro
    configs:
      - {source: logins, target: /etc/clickhouse-server/users.d/logins.xml}
    healthcheck:
      test: [CMD-SHELL, 'CLICKHOUSE_PASSWORD="$$(cat /passwords/clickhouse)" clickhouse client --user assay --query "SELECT 1"']
      interval: 5s
      timeout: 5s
      start_period: 1m

  redis:
    image: redis:7.4.6-alpine
    restart: unless-stopped
    depends_on: *after-passwords
    entrypoint:
      - sh
      - -euc
      - |
        password=$$(cat /passwords/redis)
        exec docker-entrypoint.sh redis-server --appendonly yes --requirepass "$$password"
    volumes:
      - redis:/data
      - passwords:/passwords:ro
    healthcheck:
      test: [CMD-SHELL, 'REDISCLI_AUTH="$$(cat /passwords/redis)" redis-cli ping | grep -q PONG']
      interval: 5s
      timeout: 5s

configs:
  # Assay's login has every right: it reads system.processes, and makes the analyst's login.
  # Without the constraints the analyst could read every table through the views (docs/running/install.md).
  logins:
    content: |
      <clickhouse>
        <users>
          <default remove="remove"/>
          <assay>
            <password_sha256_hex from_env="ASSAY_PASSWORD_SHA256"/>
            <networks><ip>::/0</ip></networks>
            <profile>default</profile>
            <quota>default</quota>
            <access_management>1</access_management>
          </assay>
        </users>
        <profiles><default><constraints>
          <additional_table_filters><readonly/></additional_table_filters>
          <additional_result_filter><readonly/></additional_result_filter>
          <parallel_replicas_custom_key><readonly/></parallel_replicas_custom_key>
        </constraints></default></profiles>
      </clickhouse>

volumes:
  assay:
  clickhouse:
  redis:
  passwords:
