FROM rust:1.95-slim-trixie AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock ./
COPY benches benches
COPY examples/requests examples/requests
COPY migrations migrations
COPY src src
COPY templates templates
RUN cargo build --profile dist --locked && strip target/dist/driftgate && mkdir data

FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /build/target/dist/driftgate /usr/local/bin/driftgate
# Where the SQLite file goes if there is no DATABASE_URL.
COPY --from=build --chown=65532:65532 /build/data /data
ENV DRIFTGATE_LISTEN=0.0.0.0:8080 XDG_DATA_HOME=/data
USER 65532:65532
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s CMD ["/usr/local/bin/driftgate", "health"]
ENTRYPOINT ["/usr/local/bin/driftgate"]
CMD ["serve"]
