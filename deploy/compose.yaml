# The whole suite on one machine. See docs/deploy.md.
name: windfall

x-settings: &settings
  WINDFALL_MYSQL_URL: mysql://windfall:${MYSQL_PASSWORD:?see compose.env.example}@mysql:3306
  WINDFALL_REDIS_URL: redis://redis:6379/0
  WINDFALL_KAFKA: kafka:9092
  WINDFALL_ZOOKEEPER: zookeeper:2181
  WINDFALL_JWT_SECRETS: ${WINDFALL_JWT_SECRETS:?see compose.env.example}
  WINDFALL_PEERS: &peers "credit=credit:50051,redpacket=redpacket:50051,strategy=strategy:50051,\
    activity=activity:50051,rebate=rebate:50051,award=award:50051,query=query:50051"
  WINDFALL_LISTEN: 0.0.0.0:50051
  WINDFALL_METRICS_LISTEN: 0.0.0.0:9464
  WINDFALL_WEB_LISTEN: 0.0.0.0:8080
  # With no value here, these are passed on only if they are set.
  WINDFALL_WEBHOOKS:
  WINDFALL_OPENSEARCH_URLS:
  OTEL_EXPORTER_OTLP_ENDPOINT:

x-check: &check {interval: 5s, timeout: 5s, retries: 6, start_period: 2m}

x-windfall: &windfall
  image: windfall:0.2.0
  pull_policy: never # `migrate` builds it
  environment: *settings
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *windfall
  restart: unless-stopped
  stop_grace_period: 35s # three steps of WINDFALL_DRAIN_SECONDS, and a margin
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
    zookeeper: {condition: service_healthy}
  healthcheck:
    <<: *check
    test: [CMD, windfall, health, "127.0.0.1:50051"]
    interval: 15s # each check starts a Python

x-monitoring: &monitoring
  profiles: [monitoring]
  restart: unless-stopped

services:
  credit: {<<: *service, command: [serve, credit], ports: ["127.0.0.1:50061:50051"]}
  redpacket: {<<: *service, command: [serve, redpacket], ports: ["127.0.0.1:50062:50051"]}
  strategy: {<<: *service, command: [serve, strategy], ports: ["127.0.0.1:50063:50051"]}
  activity: {<<: *service, command: [serve, activity], ports: ["127.0.0.1:50064:50051"]}
  rebate: {<<: *service, command: [serve, rebate], ports: ["127.0.0.1:50065:50051"]}
  award: {<<: *service, command: [serve, award], ports: ["127.0.0.1:50066:50051"]}
  query: {<<: *service, command: [serve, query], ports: ["127.0.0.1:50067:50051", "127.0.0.1:50081:8080"]}

  # The HTTP API and the console: docker compose --profile gateway up
  gateway:
    <<: *service
    profiles: [gateway]
    command: [gateway]
    ports: ["127.0.0.1:50080:8080"]
    environment: # it needs no key and no password
      WINDFALL_PEERS: *peers
      WINDFALL_GATEWAY_LISTEN: 0.0.0.0:8080
      WINDFALL_METRICS_LISTEN: 0.0.0.0:9464
      WINDFALL_CORS_ORIGINS:
    healthcheck: {<<: *check, test: [CMD, windfall, health, "http://127.0.0.1:8080"], interval: 15s}

  migrate:
    <<: *windfall
    build: {context: .., dockerfile: deploy/Dockerfile}
    pull_policy: build
    command: [migrate]
    depends_on:
      mysql: {condition: service_healthy}
      kafka: {condition: service_healthy}

  # The command line, inside the network: docker compose run --rm cli audit
  cli:
    <<: *windfall
    profiles: [cli]
    tmpfs: []
    volumes: [/tmp] # on disk, as an audit's temporary files can outgrow memory
    environment:
      <<: *settings
      WINDFALL_TARGET: *peers
      WINDFALL_TOKEN:

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    command: [--max-connections=1000, --innodb-buffer-pool-size=512M]
    environment:
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_USER: windfall
      MYSQL_PASSWORD: ${MYSQL_PASSWORD}
    configs: [{source: mysql-grants, target: /docker-entrypoint-initdb.d/grants.sql}]
    volumes: ["mysql:/var/lib/mysql"]
    healthcheck:
      <<: *check
      # Over TCP, because the server that runs the first-time setup answers on the socket only.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, "", --appendonly, "no"] # all of it can be rebuilt from SQL
    healthcheck: {<<: *check, test: [CMD, redis-cli, ping]}

  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *check
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 15s # each check starts a JVM
      timeout: 15s

  zookeeper:
    image: zookeeper:3.9
    restart: unless-stopped
    environment: {ZOO_ADMINSERVER_ENABLED: "false"}
    volumes: ["zookeeper:/data", "zookeeper-log:/datalog"]
    healthcheck: {<<: *check, test: [CMD, zkServer.sh, status], interval: 15s, timeout: 15s}

  prometheus:
    <<: *monitoring
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  alertmanager:
    <<: *monitoring
    image: prom/alertmanager:v0.28.1
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./monitoring/alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro
      - alertmanager:/alertmanager

  grafana:
    <<: *monitoring
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?see compose.env.example}
    volumes: ["./monitoring/grafana:/etc/grafana/provisioning:ro"]

configs:
  mysql-grants:
    content: GRANT ALL ON `windfall\_%`.* TO 'windfall'@'%';

volumes: {mysql: {}, kafka: {}, zookeeper: {}, zookeeper-log: {}, prometheus: {}, alertmanager: {}}
