#!/usr/bin/env bash
# Has a local model investigate a host several times, and scores its findings with the gate on and off.
# It needs daubert, llama.cpp's llama-server and curl on the PATH. See docs/reference/investigator.md.
set -euo pipefail

if [ $# -lt 4 ]; then
	echo "usage: [RUNS=3] [THREADS=1] [CONTEXT=3000] [STEPS=3] [TIME=200s] [SKEPTIC_TIME=50s] [PORT=18089] $0 MODEL.gguf EVIDENCE OUT_FOLDER TRUTH.yaml..." >&2
	exit 2
fi
model=$1 evidence=$2 out=$3
shift 3
truths=()
for truth in "$@"; do truths+=(--truth "$truth"); done
context=${CONTEXT:-3000} port=${PORT:-18089}
name=$(basename "$model" .gguf)
mkdir "$out" # an old case would be resumed, and be no new run

# The key keeps other users of the machine out of the server.
key=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
export DAUBERT_LLM_API_KEY=$key DAUBERT_SKEPTIC_API_KEY=$key
# Without AVX, as conda-forge builds it, 32-bit attention spares converting every value. The penalties stop a tiny model from stuttering.
LLAMA_API_KEY=$key llama-server --model "$model" --alias "$name" --host 127.0.0.1 --port "$port" --ctx-size "$context" \
	--threads "${THREADS:-1}" --parallel 1 --flash-attn off --cache-type-k f32 --cache-type-v f32 \
	--repeat-penalty 1.1 --dry-multiplier 0.8 --dry-allowed-length 12 >"$out/server.log" 2>&1 &
server=$!
trap 'kill $server 2>/dev/null' EXIT
until grep -qs 'listening on' "$out/server.log" && curl -fso /dev/null "http://127.0.0.1:$port/health"; do
	kill -0 $server 2>/dev/null || { tail "$out/server.log" >&2; exit 1; }
	sleep 1
done

spec=http://127.0.0.1:$port/v1:$name
cases=()
for run in $(seq "${RUNS:-3}"); do
	cases+=("$out/run$run")
	triage=(daubert triage "$evidence" --case "$out/run$run" --llm-context "$context")
	# Exit code 3 is work left unfinished, which so few steps make likely.
	"${triage[@]}" --llm "$spec" --max-steps "${STEPS:-3}" --max-time "${TIME:-200s}" >"$out/run$run.txt" || [ $? = 3 ]
	"${triage[@]}" --skeptic "$spec" --max-steps 2 --max-time "${SKEPTIC_TIME:-50s}" >>"$out/run$run.txt" || [ $? = 3 ]
	grep -E '^(The (investigator|skeptic)|Unfinished|Disputed)' "$out/run$run.txt" | uniq
	daubert verify "$out/run$run" >/dev/null
done
daubert bench "${cases[@]}" "${truths[@]}" --author model:
