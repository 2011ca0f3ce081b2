#!/usr/bin/env bash
# Starts a region, uploads a GLB, waits for its conversion and fetches it back. It needs meshsmith and curl on PATH.
set -euo pipefail
model=${1:?usage: serve_one.sh MODEL.glb}

world=$(mktemp -d)
coproc meshsmith serve --data "$world" --listen 127.0.0.1:0 --log-level warning
server=$!
trap 'kill "$server"; wait "$server"; rm -rf "$world"' EXIT
read -r _ _ region <&"${COPROC[0]}"
ticket=$(meshsmith ticket --data "$world" --user Ada)

ask() {
    curl --silent --show-error --fail-with-body --noproxy '*' -H "Authorization: Bearer $ticket" "$region/session/$1" "${@:2}"
}

receipt=$(ask uploads/mesh --data-binary "@$model") || { echo "$receipt" >&2 && exit 1; }
[[ $receipt =~ \"assetId\":\ ?\"([0-9a-f-]+) ]]
asset=${BASH_REMATCH[1]}
while progress=$(ask "assets/$asset/renditions") && [[ $progress =~ \"state\":\ ?\"pending ]]; do sleep 0.1; done
[[ $progress =~ \"state\":\ ?\"ready ]] || { echo "$progress" >&2 && exit 1; }
ask "assets/$asset" | cmp - "$model"
echo "$asset was converted, and came back byte for byte"
