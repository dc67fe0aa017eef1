#!/usr/bin/env bash
# The steps of the release workflow that can also be run by hand.
#
#   ci/release.sh check TAG             refuses a tag that is not the crate's version
#   ci/release.sh pack PROGRAM FOLDER   writes this machine's archive there
#   ci/release.sh sum FOLDER            writes SHA256SUMS for the archives there
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

case ${1:-} in
  check)
    version=$(crate_field version)
    [[ $2 == "v$version" ]] || fail "the tag is $2, but Cargo.toml has the version $version"
    grep -qx "appVersion: $version" "$root/deploy/chart/Chart.yaml" || fail "the chart's appVersion is not $version"
    ;;
  pack)
    contents=$(mktemp -d)
    trap 'rm -rf "$contents"' EXIT
    mkdir -p "$contents/completions" "$3"
    cp "$2" "$contents/driftgate"
    cp "$root/LICENSE" "$contents/"
    "$2" completions bash >"$contents/completions/driftgate.bash"
    "$2" completions zsh >"$contents/completions/_driftgate"
    "$2" completions fish >"$contents/completions/driftgate.fish"
    # The tar of macOS would add files for extended attributes.
    COPYFILE_DISABLE=1 tar -czf "$3/$(archive_name)" -C "$contents" driftgate LICENSE completions
    ;;
  sum)
    cd "$2"
    "${sha256[@]}" driftgate-*.tar.gz >SHA256SUMS
    ;;
  *) fail "usage: $0 check TAG | pack PROGRAM FOLDER | sum FOLDER" ;;
esac
