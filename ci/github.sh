#!/usr/bin/env bash
# The steps of action.yml.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"
folder=$RUNNER_TEMP/driftgate

case $1 in
  find)
    command -v driftgate && exit
    [[ $RUNNER_OS != Windows ]] || fail "it runs on Linux and macOS only"
    echo "$folder" >>"$GITHUB_PATH"
    download "$GITHUB_SERVER_URL/$ACTION_REPOSITORY" "$ACTION_REF" "$folder"
    if [[ ! -x $folder/driftgate ]]; then
      key=$(build_key)
      printf '%s\n' "key=driftgate-$key" "folder=$folder" >>"$GITHUB_OUTPUT"
    fi
    ;;
  build)
    build "$folder"
    ;;
  plan)
    if [[ -n $INPUT_BASE ]]; then
      base=$INPUT_BASE
    elif [[ -n ${GITHUB_BASE_REF:-} ]]; then
      # Not the event's base.sha, which can be older than the commit that HEAD was merged onto.
      base=origin/$GITHUB_BASE_REF
    else
      base=$MERGE_GROUP_PARENT
    fi
    [[ -n $base ]] || fail "a $GITHUB_EVENT_NAME event has no target branch; set base"
    if [[ -n ${GITHUB_BASE_REF:-} ]]; then is_pull_request=true; else is_pull_request=false; fi
    [[ -z $INPUT_TOKEN ]] || export DRIFTGATE_TOKEN=$INPUT_TOKEN
    # Driftgate keeps the token from renderers only under its own name.
    unset INPUT_TOKEN
    # The runner empties it, also after a job that was cancelled.
    export TMPDIR=$RUNNER_TEMP
    plan github "$base" "${INPUT_COMMENT:-$is_pull_request}"
    ;;
esac
