# The image holds the binary and the notices of a release archive. See docs/running/install.md.
FROM golang:1.26.8-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# The build sees no .git, so name the version with --build-arg VERSION=v1.0.0.
ARG VERSION
RUN --mount=type=cache,target=/root/.cache/go-build \
    mkdir /release && tar -xzf "$(go run ./internal/release -version "$VERSION")" -C /release --strip-components=1

# Not Alpine or scratch: even without cgo the binary is linked to glibc, to load the embedded engine.
FROM debian:12.11-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home assay \
    && install -d -o assay -g assay /data
COPY --from=build /release/assay /usr/local/bin/assay
COPY --from=build /release/LICENSE /release/THIRD-PARTY-NOTICES.txt /usr/share/doc/assay/
USER 10001
WORKDIR /data
ENV ASSAY_DATA=/data ASSAY_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m \
    CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["assay"]
CMD ["serve"]
