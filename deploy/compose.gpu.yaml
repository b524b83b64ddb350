# docker compose -f compose.yaml -f compose.gpu.yaml up -d --build
services:
  toolsight:
    build:
      args:
        EXTRAS: ${EXTRAS:-gpu}
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }
