# From the root of the checkout:
#   docker build -f docker/Dockerfile -t penstock .
#   docker build -f docker/Dockerfile -t penstock-sdk --target sdk .
# docs/deploying.md shows how to add a plugin.

FROM debian:bookworm-slim AS base
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates \
 && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/penstock/bin:$PATH

FROM base AS package
RUN apt-get update && apt-get install -y --no-install-recommends curl git
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.cache/penstock ./dev package \
 && mkdir /opt/penstock \
 && tar -xf build/package/penstock-*.tar.gz -C /opt/penstock --strip-components=1

# A compiler and the SDK, for building a plugin against the same system that will run it.
FROM base AS sdk
RUN apt-get update \
 && apt-get install -y --no-install-recommends cmake g++ make \
 && rm -rf /var/lib/apt/lists/*
COPY --from=package /opt/penstock /opt/penstock
ENV CMAKE_PREFIX_PATH=/opt/penstock

FROM base
COPY --from=package /opt/penstock /opt/penstock
# The control socket is all that a worker writes. Any user id may run the image.
RUN mkdir -m 1777 /run/penstock
ENV XDG_RUNTIME_DIR=/run/penstock PENSTOCK_HTTP_HOST=0.0.0.0
USER 10001:10001
EXPOSE 9464
ENTRYPOINT ["penstock"]
CMD ["run", "/etc/penstock/app.yaml"]
