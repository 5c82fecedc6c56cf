# Two shards of two replicas each, a Keeper, a Redis, two API processes and two workers.
# Checked with `docker compose config`, and never run: see docs/running/operations.md.
name: assay-cluster

x-assay: &assay
  build: ../..
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    shard1a: {condition: service_healthy}
    shard1b: {condition: service_healthy}
    shard2a: {condition: service_healthy}
    shard2b: {condition: service_healthy}
    redis: {condition: service_healthy}
  env_file:
    - {path: .env, required: false}
  environment:
    # Any hosts of the cluster. The first that answers is used.
    ASSAY_CLICKHOUSE: clickhouse://assay@shard1a:9000,shard1b:9000/assay
    ASSAY_CLICKHOUSE_PASSWORD_FILE: /passwords/clickhouse
    ASSAY_CLICKHOUSE_CLUSTER: assay
    ASSAY_REDIS: redis://redis:6379/0
    ASSAY_REDIS_PASSWORD_FILE: /passwords/redis
  volumes: ["passwords:/passwords:ro"]

x-clickhouse: &clickhouse
  image: clickhouse/clickhouse-server:26.7
  restart: unless-stopped
  stop_grace_period: 1m
  depends_on:
    keeper: {condition: service_healthy}
    passwords: {condition: service_completed_successfully, restart: true}
    backups: {condition: service_completed_successfully}
  environment: &login
    CLICKHOUSE_SKIP_USER_SETUP: "1" # the logins are in the config below
  # The server gets a hash, since the image would paste a password into XML. The hosts use a random one among themselves.
  entrypoint:
    - sh
    - -euc
    - |
      ASSAY_PASSWORD_SHA256=$$(printf %s "$$(cat /passwords/clickhouse)" | sha256sum | head -c 64)
      SHARDS_PASSWORD=$$(cat /passwords/shards)
      export ASSAY_PASSWORD_SHA256 SHARDS_PASSWORD
      exec /entrypoint.sh
  ulimits:
    nofile: {soft: 262144, hard: 262144}
  configs:
    - {source: cluster, target: /etc/clickhouse-server/config.d/cluster.xml}
    - {source: logins, target: /etc/clickhouse-server/users.d/logins.xml}
  healthcheck:
    test:
      - CMD-SHELL
      - CLICKHOUSE_PASSWORD="$$(cat /passwords/clickhouse)" clickhouse client --user assay --query "SELECT count() FROM system.zookeeper WHERE path = '/'"
    interval: 5s
    timeout: 5s
    start_period: 1m

services:
  api1:
    <<: *assay
    command: [serve, --role, api]
    ports: ["127.0.0.1:8080:8080"]
  api2:
    <<: *assay
    command: [serve, --role, api]
    ports: ["127.0.0.1:8081:8080"]
  worker:
    <<: *assay
    command: [serve, --role, worker]
    deploy: {replicas: 2}

  # Replicas find each other by their host names.
  shard1a:
    <<: *clickhouse
    hostname: shard1a
    environment: {<<: *login, SHARD: "1", REPLICA: shard1a}
    volumes: ["shard1a:/var/lib/clickhouse", "backups:/backups", "passwords:/passwords:ro"]
    ports: ["127.0.0.1:8123:8123", "127.0.0.1:9000:9000"]
  shard1b:
    <<: *clickhouse
    hostname: shard1b
    environment: {<<: *login, SHARD: "1", REPLICA: shard1b}
    volumes: ["shard1b:/var/lib/clickhouse", "backups:/backups", "passwords:/passwords:ro"]
  shard2a:
    <<: *clickhouse
    hostname: shard2a
    environment: {<<: *login, SHARD: "2", REPLICA: shard2a}
    volumes: ["shard2a:/var/lib/clickhouse", "backups:/backups", "passwords:/passwords:ro"]
  shard2b:
    <<: *clickhouse
    hostname: shard2b
    environment: {<<: *login, SHARD: "2", REPLICA: shard2b}
    volumes: ["shard2b:/var/lib/clickhouse", "backups:/backups", "passwords:/passwords:ro"]

  # Writes stop while it is away. On separate machines, run three.
  keeper:
    image: clickhouse/clickhouse-keeper:26.7
    restart: unless-stopped
    volumes: ["keeper:/var/lib/clickhouse"]
    configs:
      - {source: keeper, target: /etc/clickhouse-keeper/keeper_config.xml}
    healthcheck:
      test: [CMD-SHELL, "clickhouse-keeper keeper-client --host 127.0.0.1 --port 9181 --query ruok | grep -q imok"]
      interval: 5s
      timeout: 5s

  # Every host writes its backups to one volume, which at first belongs to root.
  backups:
    image: clickhouse/clickhouse-server:26.7
    entrypoint: [chown, "clickhouse:clickhouse", /backups]
    volumes: ["backups:/backups"]

  redis:
    extends: {file: ../../docker-compose.yml, service: redis}
  passwords:
    extends: {file: ../../docker-compose.yml, service: passwords}

configs:
  cluster:
    content: |
      <clickhouse>
        <zookeeper><node><host>keeper</host><port>9181</port></node></zookeeper>
        <backups><allowed_path>/backups</allowed_path></backups>
        <macros><shard from_env="SHARD"/><replica from_env="REPLICA"/></macros>
        <remote_servers replace="true"><assay>
          <shard>
            <internal_replication>true</internal_replication>
            <replica><host>shard1a</host><port>9000</port><user>shards</user><password from_env="SHARDS_PASSWORD"/></replica>
            <replica><host>shard1b</host><port>9000</port><user>shards</user><password from_env="SHARDS_PASSWORD"/></replica>
          </shard>
          <shard>
            <internal_replication>true</internal_replication>
            <replica><host>shard2a</host><port>9000</port><user>shards</user><password from_env="SHARDS_PASSWORD"/></replica>
            <replica><host>shard2b</host><port>9000</port><user>shards</user><password from_env="SHARDS_PASSWORD"/></replica>
          </shard>
        </assay></remote_servers>
      </clickhouse>
  keeper:
    content: |
      <clickhouse>
        <listen_host>0.0.0.0</listen_host>
        <logger><level>information</level><console>true</console></logger>
        <keeper_server>
          <tcp_port>9181</tcp_port>
          <server_id>1</server_id>
          <log_storage_path>/var/lib/clickhouse/coordination/log</log_storage_path>
          <snapshot_storage_path>/var/lib/clickhouse/coordination/snapshots</snapshot_storage_path>
          <raft_configuration><server><id>1</id><hostname>keeper</hostname><port>9234</port></server></raft_configuration>
        </keeper_server>
      </clickhouse>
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
          <shards>
            <password from_env="SHARDS_PASSWORD"/>
            <networks><ip>::/0</ip></networks>
            <profile>default</profile>
            <quota>default</quota>
          </shards>
        </users>
        <profiles><default><constraints>
          <additional_table_filters><readonly/></additional_table_filters>
          <additional_result_filter><readonly/></additional_result_filter>
          <parallel_replicas_custom_key><readonly/></parallel_replicas_custom_key>
        </constraints></default></profiles>
      </clickhouse>

volumes:
  shard1a:
  shard1b:
  shard2a:
  shard2b:
  backups:
  keeper:
  redis:
  passwords:
