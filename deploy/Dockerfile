# One image for every kind of node. Build it from the repository's root.
FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
# The only install script that matters fetches Node 24, which this image already has.
RUN --mount=type=cache,target=/root/.npm npm ci --ignore-scripts --no-audit \
  && npm pack && tar -xzf quern-*.tgz \
  && npm ci --omit=dev --ignore-scripts --no-audit && mv node_modules package/

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /source/package .
# A new volume takes its owner from the folder that it covers.
RUN mkdir /data /secrets /scratch && chown node:node /data /secrets /scratch
# Kubernetes can tell that a user isn't root only from a number.
USER 1000:1000
ENV QUERN_DATA=/data QUERN_TEMP_DIR=/scratch QUERN_HOST=0.0.0.0 QUERN_HTTP_PORT=8307 QUERN_RPC_PORT=9307
EXPOSE 3307 8307 9307

ENTRYPOINT ["node", "/app/packages/cli/bin/quern.js"]
CMD ["serve"]
