name: release
"on":
  push:
    tags: ["v[0-9]*"]
permissions: {contents: read}
defaults:
  run: {shell: bash}
env:
  RUST: "1.95"
  CARGO_PROFILE_DIST_STRIP: symbols
jobs:
  check:
    runs-on: ubuntu-24.04
    outputs:
      image: ${{ steps.name.outputs.image }}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - run: ci/release.sh check "$GITHUB_REF_NAME"
      # A registry takes lower case only.
      - id: name
        run: echo "image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}" >>"$GITHUB_OUTPUT"

  # Each is built on its own kind of machine, so that it has run before it is published.
  binary:
    needs: check
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      # Alpine's C compiler is made for musl, which SQLite, ring and mimalloc need.
      - if: runner.os == 'Linux'
        run: |
          docker run --rm --volume "$PWD:/build" --workdir /build --env CARGO_PROFILE_DIST_STRIP \
            "rust:$RUST-alpine" sh -ec 'apk add --quiet build-base; cargo build --profile dist --locked'
          file target/dist/driftgate | grep -E 'static(ally|-pie) linked'
      - if: runner.os == 'macOS'
        run: |
          rustup toolchain install "$RUST" --profile minimal --no-self-update
          cargo "+$RUST" build --profile dist --locked
      - run: target/dist/driftgate plan examples/shop/rendered/{before,after} --targets-from '*'
      - run: ci/release.sh pack target/dist/driftgate archives
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: archives
          if-no-files-found: error

  image:
    needs: check
    permissions: {contents: read, packages: write}
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, arch: amd64}
          - {runner: ubuntu-24.04-arm, arch: arm64}
    runs-on: ${{ matrix.runner }}
    env:
      IMAGE: ${{ needs.check.outputs.image }}-${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - run: |
          docker build --tag "$IMAGE" --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker run --rm "$IMAGE" --version
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$IMAGE"

  publish:
    needs: [check, binary, image]
    permissions: {contents: write, packages: write}
    runs-on: ubuntu-24.04
    env:
      GH_TOKEN: ${{ github.token }}
      IMAGE: ${{ needs.check.outputs.image }}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v4
        with: {path: archives, merge-multiple: true}
      - run: ci/release.sh sum archives
      - run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create --tag "$IMAGE" "$IMAGE-amd64" "$IMAGE-arm64"
      - run: |
          gh release create "$GITHUB_REF_NAME" archives/* --verify-tag --generate-notes \
            --notes "The image is $IMAGE." --prerelease="$PRERELEASE"
        env:
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
