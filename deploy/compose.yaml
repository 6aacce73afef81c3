# docker compose -f deploy/compose.yaml up
services:
  signspot:
    image: signspot:0.1.0
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # Loopback only: signspot has no authentication of its own. deploy/nginx.conf adds it, with TLS.
    ports:
      - 127.0.0.1:8000:8000
      - 127.0.0.1:8001:8001
      - 127.0.0.1:8002:8002
    volumes:
      - engines:/models
    shm_size: 4gb
    init: true
    restart: unless-stopped
    stop_grace_period: 90s
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

  web:
    image: signspot:0.1.0
    pull_policy: never # the service above builds it
    command: [signspot, web, --host, 0.0.0.0, --server, "signspot:8001"]
    depends_on: [signspot]
    ports:
      - 127.0.0.1:8080:8080
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:8080/health"]
    init: true
    restart: unless-stopped
    stop_grace_period: 70s

volumes:
  engines:
