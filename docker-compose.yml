# Shimai on one machine. Kafka, Elasticsearch and Kibana have no passwords here, so every port is on loopback.
# See docs/operator.md.
name: shimai

x-settings: &settings
  SHIMAI_KAFKA_BROKERS: kafka:19092
  SHIMAI_ELASTICSEARCH_URL: http://elasticsearch:9200
  SHIMAI_KIBANA_URL: http://kibana:5601
  SHIMAI_METRICS_PORT: "9464"
  SHIMAI_METRICS_HOST: ${SHIMAI_METRICS_HOST:-127.0.0.1}

x-shimai: &shimai
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment: *settings
  volumes: ["data:/data:ro"]
  depends_on:
    kafka: { condition: service_healthy }
    elasticsearch: { condition: service_healthy }
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/health')"]
    interval: 30s
    timeout: 10s
    start_period: 60s

x-server-check: &server-check
  interval: 10s
  timeout: 10s
  retries: 12
  start_period: 120s

services:
  kafka:
    image: apache/kafka:4.3.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # A crawler's misspelt topic should fail, not fill a topic that nobody reads.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *server-check
      test: [CMD-SHELL, "/opt/kafka/bin/kafka-topics.sh --bootstrap-server localhost:19092 --list"]

  elasticsearch:
    image: elasticsearch:${ELASTIC_VERSION:-9.5.5}
    restart: unless-stopped
    ports: ["127.0.0.1:9200:9200"]
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck:
      <<: *server-check
      test: [CMD-SHELL, "curl -fs 'http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=5s'"]

  kibana:
    image: kibana:${ELASTIC_VERSION:-9.5.5}
    restart: unless-stopped
    ports: ["127.0.0.1:5601:5601"]
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
    depends_on:
      elasticsearch: { condition: service_healthy }
    healthcheck:
      <<: *server-check
      test: [CMD-SHELL, "curl -fs http://localhost:5601/api/status"]

  setup:
    <<: *shimai
    command: kibana
    restart: on-failure
    depends_on:
      kibana: { condition: service_healthy }
    healthcheck: { disable: true }

  analyse:
    <<: *shimai
    command: worker analyse

  events:
    <<: *shimai
    command: worker events
    volumes: ["data:/data"]
    environment:
      <<: *settings
      SHIMAI_WEBHOOK_URL: ${SHIMAI_WEBHOOK_URL:-}
      SHIMAI_WEBHOOK_FORMAT: ${SHIMAI_WEBHOOK_FORMAT:-}
      SHIMAI_WEBHOOK_SECRET: ${SHIMAI_WEBHOOK_SECRET:-}
      SHIMAI_WATCH: ${SHIMAI_WATCH:-}
      SHIMAI_BRIEFING_TIME: ${SHIMAI_BRIEFING_TIME:-}
      SHIMAI_BRIEFING_WATCH: ${SHIMAI_BRIEFING_WATCH:-}
      SHIMAI_BRIEFING_PLACE: ${SHIMAI_BRIEFING_PLACE:-}
      SHIMAI_BRIEFING_TEXT: ${SHIMAI_BRIEFING_TEXT:-}
      SHIMAI_BURST_ARTICLES: ${SHIMAI_BURST_ARTICLES:-}
      SHIMAI_ALERT_LANGUAGE: ${SHIMAI_ALERT_LANGUAGE:-}
      SHIMAI_PAGE_URL: ${SHIMAI_PAGE_URL:-}

  index:
    <<: *shimai
    command: worker index

  web:
    <<: *shimai
    command: serve --host 0.0.0.0 --port 8000
    ports: ["127.0.0.1:8000:8000"]
    environment:
      <<: *settings
      SHIMAI_TOKEN: ${SHIMAI_TOKEN:-}
    healthcheck:
      <<: *server-check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/')"]

  follow:
    <<: *shimai
    profiles: [follow]
    command: publish --follow /follow/feeds.opml --follow /follow/files
    volumes: ["positions:/data", "./follow:/follow:ro"]
    environment:
      <<: *settings
      SHIMAI_FOLLOW_SECONDS: ${SHIMAI_FOLLOW_SECONDS:-}
    healthcheck: { disable: true }

volumes:
  data:
  elasticsearch:
  kafka:
  positions:
