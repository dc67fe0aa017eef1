#!/usr/bin/env bash
# The job of gitlab.yml.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

if ! command -v driftgate >/dev/null; then
  folder=$root/release
  download "$INPUT_SOURCE" "$INPUT_REF" "$folder"
  if [[ ! -x $folder/driftgate ]]; then
    # GitLab caches only what is inside the project.
    cache=$CI_PROJECT_DIR/.driftgate-cache
    folder=$cache/$(build_key)
    if [[ ! -x $folder/driftgate ]]; then
      rm -rf "$cache"
      if command -v apk >/dev/null; then apk add --quiet build-base; fi
      build "$folder"
    fi
  fi
  PATH=$folder:$PATH
fi

# Only a merged results pipeline has the first, and there HEAD is a merge onto it.
base=${INPUT_BASE:-${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}}
[[ -n $base ]] || fail "this is no merge request's pipeline; set base"
export DRIFTGATE_TOKEN=${DRIFTGATE_TOKEN:-$DRIFTGATE_ID_TOKEN}
# Driftgate keeps the token from renderers only under its own name.
unset DRIFTGATE_ID_TOKEN
plan gitlab "$base" "$INPUT_COMMENT"
