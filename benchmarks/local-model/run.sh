#!/usr/bin/env bash
# Has a local model investigate without the built-in rules, and scores the answers with the gate on and off.
# It needs daubert, ollama, curl and Python with PyYAML on the PATH. See docs/reference/accuracy.md.
set -euo pipefail

if [ $# -ne 4 ]; then
	echo "usage: [THREADS=1] [CONTEXT=8192] [STEPS=40] [TIME=30m] [PORT=18089] $0 MODEL.gguf EVIDENCE ANSWERS.yaml OUT_FOLDER" >&2
	exit 2
fi
model=$(realpath "$1") evidence=$2 answers=$3 out=$4
name=$(basename "$model" .gguf)
mkdir "$out" # an old case would be resumed, and be no new run

export OLLAMA_HOST=127.0.0.1:${PORT:-18089} OLLAMA_MODELS=$out/models OLLAMA_NO_CLOUD=1
ollama serve >"$out/server.log" 2>&1 &
server=$!
trap 'kill $server 2>/dev/null; rm -rf "$OLLAMA_MODELS"' EXIT
until grep -qs 'Listening on' "$out/server.log" && curl -fso /dev/null "http://$OLLAMA_HOST"; do
	kill -0 $server 2>/dev/null || { tail "$out/server.log" >&2; exit 1; }
	sleep 1
done
printf 'FROM %s\nPARAMETER num_thread %d\n' "$model" "${THREADS:-1}" >"$out/Modelfile"
ollama create "$name" -f "$out/Modelfile" 2>>"$out/server.log"

triage=(daubert triage "$evidence" --case "$out/case" --no-builtin-rules --rules "$(dirname "$0")/rules")
"${triage[@]}" >"$out/triage.txt"
echo "Without the model:"
daubert bench "$out/case" --truth "$answers"

# Exit code 3 is work left unfinished.
"${triage[@]}" --llm "ollama:$name" --llm-context "${CONTEXT:-8192}" --max-steps "${STEPS:-40}" \
	--max-time "${TIME:-30m}" --llm-timeout "${TIME:-30m}" >"$out/triage.txt" || [ $? = 3 ]
grep -E '^(The investigator|Unfinished)' "$out/triage.txt" || true
daubert verify "$out/case" >/dev/null
echo "Gate on:"
daubert bench "$out/case" --truth "$answers"
echo "Gate off:"
daubert transcript "$out/case" --json | python3 "$(dirname "$0")/ungated.py" "$answers"
