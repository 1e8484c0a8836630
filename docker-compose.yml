# A coordinator and three workers on a shared volume. docs/deployment.md explains it.
#
#   docker compose up --build --wait
#   docker compose exec coordinator cat /secrets/root-password
#   mysql -h 127.0.0.1 -P 3307 -u root -p
name: quern

x-image: &image
  build:
    context: .
    dockerfile: deploy/Dockerfile
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-node: &node
  <<: *image
  restart: unless-stopped
  # Longer than a node's drain.
  stop_grace_period: 30s
  healthcheck:
    test: ["CMD", "node", "-e", "fetch('http://127.0.0.1:8307/ready').then((reply) => process.exit(reply.ok ? 0 : 1))"]
    interval: 5s
    timeout: 5s
    start_period: 60s
  volumes:
    - data:/data
    - secrets:/secrets:ro
    # Having no name, this one is each container's own.
    - /scratch

services:
  # Makes root's password and the cluster's secret on the first start.
  secrets:
    <<: *image
    entrypoint: ["sh", "-ec"]
    command:
      - |
        umask 077
        for file in /secrets/root-password /secrets/cluster-secret; do
          [ -s "$$file" ] || head -c 24 /dev/urandom | base64 > "$$file"
        done
        echo "To read root's password: docker compose exec coordinator cat /secrets/root-password"
    volumes:
      - secrets:/secrets

  worker:
    <<: *node
    command: ["worker"]
    environment:
      QUERN_COORDINATOR: coordinator:9307
      QUERN_SECRET_FILE: /secrets/cluster-secret
      # Each worker would otherwise size itself as if it had the machine to itself.
      QUERN_MEMORY: ${QUERN_MEMORY:-2G}
    depends_on:
      secrets:
        condition: service_completed_successfully
    deploy:
      replicas: 3

  coordinator:
    <<: *node
    command: ["coordinator"]
    environment:
      QUERN_ROOT_PASSWORD_FILE: /secrets/root-password
      QUERN_SECRET_FILE: /secrets/cluster-secret
    depends_on:
      secrets:
        condition: service_completed_successfully
      # Services stop in the reverse order, so the workers are still there while the coordinator drains.
      worker:
        condition: service_started
    ports:
      - "127.0.0.1:3307:3307"
      - "127.0.0.1:8307:8307"

volumes:
  data:
  secrets:
