#!/bin/sh
# Runs one turn of the demo agent with curl alone: prints its events, and allows what it asks.
# It reads DROVER_URL and DROVER_TOKEN.
set -eu
: "${DROVER_TOKEN:?Set it to the token of the server.}"

# The token goes by stdin, where the list of processes does not show it.
api() {
  route=$1
  shift
  printf 'Authorization: Bearer %s' "$DROVER_TOKEN" |
    curl --silent --show-error --fail-with-body --header @- "$@" "${DROVER_URL:-http://127.0.0.1:5243}/v1$route"
}

# Enough for these two answers. A real script would use jq.
first_id() {
  printf '%s' "$1" | grep -o '"id":"[^"]*"' | head -n 1 | cut -d '"' -f 4
}

created=$(api /sessions --data '{"agent": "demo", "prompt": "hello"}') || {
  echo "$created" >&2
  exit 1
}
session=/sessions/$(first_id "$created")

# Fails if the events end before the session does.
react() {
  ended=false
  while read -r field event; do
    [ "$field" = data: ] || continue
    printf '%s\n' "$event"
    case $event in
    *'"type":"interaction.requested"'*)
      api "$session/interactions/$(first_id "$event")" --data '{"decision": "allow"}' >/dev/null
      ;;
    *'"type":"turn.completed"'*) api "$session/stop" --request POST >/dev/null ;;
    *'"type":"session.stopped"'*) ended=true ;;
    esac
  done
  "$ended"
}

# The stream starts at the first event, and ends once the session has stopped.
api "$session/events" --no-buffer --header 'Accept: text/event-stream' | react
