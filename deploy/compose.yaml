# The web app on the cameras of feeds.toml, and a broker for their events. See docs/deployment.md.
name: toolsight

x-confined: &confined
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local  # Unlike the default, it does not grow without end.

services:
  toolsight:
    <<: *confined
    build:
      context: ..
      args:
        EXTRAS: ${EXTRAS:-}
    command:
      - serve
      - --host=0.0.0.0
      - --source=/etc/toolsight/feeds.toml
      - --results=/data/library
      - --out=/data/feeds
      - --record=cases
      - --metrics=0.0.0.0:9108
      - --mqtt=mqtt://toolsight:$${MQTT_PASSWORD}@broker/toolsight
    env_file: .env
    environment:
      TOOLSIGHT_LOGIN: ${TOOLSIGHT_LOGIN:?set it to NAME:PASSWORD in .env}
    volumes:
      - data:/data
      - type: bind
        source: ./feeds.toml
        target: /etc/toolsight/feeds.toml
        read_only: true
        bind: { create_host_path: false }
    # Loopback only: nothing here is encrypted, and Docker's ports bypass the host's firewall.
    ports: ["127.0.0.1:7860:7860", "127.0.0.1:9108:9108"]
    depends_on: [broker]
    stop_grace_period: 60s
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:9108/healthz')
      start_period: 60s

  broker:
    <<: *confined
    image: eclipse-mosquitto:2.0
    user: "1883:1883"
    entrypoint: [sh, /etc/toolsight/broker.sh]
    environment:
      MQTT_PASSWORD: ${MQTT_PASSWORD:?set it in .env}
      MQTT_READER_PASSWORD: ${MQTT_READER_PASSWORD:?set it in .env}
    volumes: ["./broker.sh:/etc/toolsight/broker.sh:ro"]
    ports: ["127.0.0.1:1883:1883"]

volumes:
  data:
