#!/usr/bin/env bash
# Deploys once for each change, and never forgets a deploy that failed.
#   DRIFTGATE=http://127.0.0.1:8080 bot-loop.sh WATCH COMMAND... <request.json
set -euo pipefail
watch=$DRIFTGATE/v1/watches/$1
post() {
  curl -sS --fail --retry 5 -H "Authorization: Bearer ${DRIFTGATE_TOKEN:-}" \
    -H "Idempotency-Key: $(date +%s)-$$-$RANDOM" --data-binary @- "$watch/$1"
}

# The lease must outlast the deploy. No lease means no change, or that another bot has it.
lease=$(jq '.leaseSeconds = 900' | post evaluations | jq -r '.lease // empty')
[[ $lease ]] || exit 0
if "${@:2}"; then result=succeeded; else result=failed; fi
jq -n --arg lease "$lease" --arg result "$result" '$ARGS.named' | post acknowledgements >/dev/null
[[ $result == succeeded ]]
