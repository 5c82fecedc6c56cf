# Assay with a ClickHouse and a Redis of its own. docs/running.md lists what .env may set.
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
      ASSAY_CLICKHOUSE: clickhouse://assay:${CLICKHOUSE_PASSWORD:-assay-local}@clickhouse:9000/assay
      ASSAY_CLICKHOUSE_HTTP: http://clickhouse:8123
      ASSAY_REDIS: redis://:${REDIS_PASSWORD:-assay-local}@redis:6379/0
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - assay:/data

  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    restart: unless-stopped
    stop_grace_period: 1m
    environment:
      # This user has every right. Assay must read system.processes, to know which inserts have finished.
      CLICKHOUSE_USER: assay
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:-assay-local}
      CLICKHOUSE_DEFAULT_ACCESS_MANAGEMENT: "1" # to make the analyst's login
    ulimits:
      nofile: {soft: 262144, hard: 262144}
    ports:
      - 127.0.0.1:8123:8123
      - 127.0.0.1:9000:9000
    volumes:
      - clickhouse:/var/lib/clickhouse
    configs:
      - {source: view-constraints, target: /etc/clickhouse-server/users.d/view-constraints.xml}
    healthcheck:
      # The client takes the login from the variables above.
      test: [CMD, clickhouse, client, --query, SELECT 1]
      interval: 5s
      timeout: 5s
      start_period: 1m

  redis:
    image: redis:7.4.6-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:-assay-local}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:-assay-local}
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      timeout: 5s

configs:
  # Without these the analyst could read every table through the views (docs/analysts.md).
  view-constraints:
    content: |
      <clickhouse><profiles><default><constraints>
        <additional_table_filters><readonly/></additional_table_filters>
        <additional_result_filter><readonly/></additional_result_filter>
        <parallel_replicas_custom_key><readonly/></parallel_replicas_custom_key>
      </constraints></default></profiles></clickhouse>

volumes:
  assay:
  clickhouse:
  redis:
