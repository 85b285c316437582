#!/usr/bin/env bash
# Records a data directory that every later build must open, with what the API then said of it.
# Usage: compat/record.sh DROVER ZIP
set -euo pipefail
drover=$(realpath "$1") zip=$(realpath -m "$2")
HOME=$(mktemp -d /tmp/drover-fixture.XXXXXX)
export HOME DROVER_PORT=0 DROVER_DISCOVERY_AUTOMATIC=false
unset DROVER_DATA DROVER_CONFIG DROVER_TOKEN DROVER_KEYSET DROVER_URL
trap '"$drover" down; rm -rf "$HOME"' EXIT
cd
mkdir .drover said
cat >.drover/drover.yaml <<'END'
kafka: {partitions: 2}
retention: {events: forever, sessions: forever, workspaces: forever}
agents: {keyed: {protocol: oneshot, command: [sh, -c, 'printf %s "$KEY" | wc -c']}}
END
if "$drover" --help | grep -q "^  audit "; then sed -i 's/^retention: {/&audit: forever, /' .drover/drover.yaml; fi
"$drover" up
url=$(grep -o 'http://[^"]*' .drover/server.json)

api() {
  curl -sSf -H "Authorization: Bearer $(cat .drover/token)" "$url/v1/$1" "${@:2}"
}

# Prints the id of a session that has had one turn.
run() {
  "$drover" run --scratch "$@" </dev/null 2>&1 | grep -o 's_[0-9a-f]*' | tail -n 1
}

"$drover" agents env keyed --set KEY=a-secret-of-23-letters.
api projects -d '{"id": "shop", "instructions": "Be brief."}'
open=$(run demo --approvals allow 'first words')
stopped=$(run demo --approvals deny 'second words')
"$drover" stop "$stopped"
"$drover" delete "$(run keyed 'deleted words')"
sessions=("$open" "$stopped")

if "$drover" --help | grep -q "^  share "; then
  "$drover" tokens create ann --expires-in 3650d >said/token
  "$drover" share "$open" ann control
  sessions+=("$(api "sessions/$open/fork" -d '{}' | grep -o 's_[0-9a-f]*' | head -n 1)")
  sessions+=("$(run demo --approvals edits --max-time 1h 'third words')")
  "$drover" handoff "${sessions[3]}" --user ann
fi

if "$drover" --help | grep -q "^  webhooks "; then
  # The gateway refuses the message, and the webhook is left paused, so that a test calls nobody.
  "$drover" webhooks create ci "$url/hook" >/dev/null
  sessions+=("$(run keyed 'fourth words')")
  until api webhooks/ci/deliveries | grep -q outcome; do sleep 0.1; done
  "$drover" webhooks create ci "$url/hook" --paused >/dev/null
  "$drover" down
  "$drover" up
  url=$(grep -o 'http://[^"]*' .drover/server.json)
  api webhooks >said/webhooks
  api webhooks/ci/deliveries >said/deliveries
fi

if "$drover" --help | grep -q "^  rewind "; then
  # A team has spent something, in a session that was checked, changed by a person and rewound.
  "$drover" teams create web --members admin
  rewound=$(run demo --approvals allow --verify true 'show usage')
  "$drover" send --wait "$rewound" 'seventh words'
  "$drover" exec "$rewound" -- touch by-hand
  "$drover" rewind "$rewound" 1 --yes
  task='{"agent": "keyed", "payload": "eighth words"}'
  batch=$(api batches -d '{"items": [{"key": "one"}, {"key": "two"}], "task": '"$task"'}' | grep -o 'b_[0-9a-f]*' | head -n 1)
  api automations -d '{"id": "nightly", "schedule": {"cron": "0 2 * * *"}, "task": '"$task"'}'
  "$drover" automations run nightly --wait
  "$drover" automations pause nightly
  api "batches/$batch?wait=1m" >said/batch
  api automations/nightly >said/automation
  api audit >said/audit
  api teams/web >said/team
  mapfile -t tasks < <(api automations/nightly/runs | cat - said/batch | grep -o 's_[0-9a-f]\+')
  sessions+=("$rewound" "${tasks[@]}")
fi

if "$drover" run --help | grep -q -e --wait-for-limits; then
  # Two agents have had a turn, and the follow-up of a third waits for a limit.
  limited=$(run demo --approvals allow --wait-for-limits 1h --on-failure park 'fifth words')
  sessions+=("$limited")
  "$drover" send --wait "$limited" --to keyed 'sixth words'
  "$drover" send "$limited" 'show limit 30'
  until api "sessions/$limited" | grep -q resumeAt; do sleep 0.1; done
fi

for session in "${sessions[@]}"; do
  api "sessions/$session/events?limit=1000" >"said/$session.json"
done
"$drover" down
rm -f .drover/server.*
rm -rf .drover/gateway/tmp
mv .drover data
jar --create --no-manifest --file "$zip" data said
