#!/usr/bin/env bash
# Builds the release: an archive of static programs for each platform, and SHA256SUMS. One commit and one Go give the same bytes.
# Usage: release.sh [-o DIR] [OS/ARCH]...    into build/release, for all six platforms unless named
set -euo pipefail
all=(linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64)
root=$(cd "$(dirname "$0")/.." && pwd)
out=$root/build/release
usage() {
	echo "usage: $0 [-o DIR] [OS/ARCH]...    where OS/ARCH is one of: ${all[*]}" >&2
	exit 2
}
while getopts o: option; do
	case $option in o) out=$OPTARG ;; *) usage ;; esac
done
shift $((OPTIND - 1))
[ $# -gt 0 ] || set -- "${all[@]}"
for platform; do
	[[ " ${all[*]} " == *" $platform "* ]] || usage
done
for program in go git tar gzip zip sha256sum; do
	command -v $program >/dev/null || { echo "$program is needed, and is not on the PATH" >&2; exit 1; }
done
mkdir -p "$out"
out=$(cd "$out" && pwd)
cd "$root"

version=$(sed -n 's/^const Version = "\(.*\)"$/\1/p' internal/base/build/build.go)
[ -n "$version" ] || { echo "internal/base/build has no const Version" >&2; exit 1; }
commit=$(git rev-parse HEAD)
commit=${commit:0:12}
if [ -n "$(git status --porcelain)" ]; then
	commit+=-modified
	echo "the checkout has changes that are not committed, and --version will say so" >&2
fi
committed=$(git log -1 --format=%ct)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
export CGO_ENABLED=0 GOFLAGS=-buildvcs=false GOAMD64=v1 GOARM64=v8.0 LC_ALL=C TZ=UTC

# notices prints the licences of the modules that are linked in, most of which ask to go with a binary.
notices() {
	{
		echo "Go $(go env GOROOT)"
		go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/...
	} | sort -u | while read -r module folder; do
		find "$folder/" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) ! -name '*.go' | sort | while read -r file; do
			printf '\n==== %s: %s\n\n' "$module" "${file##*/}"
			cat "$file"
		done
	done
}

for platform; do
	export GOOS=${platform%/*} GOARCH=${platform#*/}
	name=daubert-$version-$GOOS-$GOARCH
	echo "building $name" >&2
	mkdir "$stage/$name"
	go build -trimpath -ldflags "-s -w -X $(go list -m)/internal/base/build.commit=$commit" -o "$stage/$name/" ./cmd/...
	git ls-files -z README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs scripts/install-tools.sh | xargs -0 cp --parents -t "$stage/$name"
	notices >"$stage/$name/THIRD-PARTY-LICENSES.txt"
	(
		cd "$stage"
		chmod -R u=rwX,go=rX "$name"
		find "$name" -exec touch -d "@$committed" {} +
		if [ "$GOOS" = windows ]; then
			find "$name" | sort | zip -qX -@ "$name.zip"
		else
			tar --sort=name --owner=0 --group=0 --numeric-owner -c "$name" | gzip -n >"$name.tar.gz"
		fi
		rm -r "$name"
		mv "$name".* "$out/"
	)
done
cd "$out"
find . -maxdepth 1 -type f -name "daubert-$version-*" -printf '%f\n' | sort | xargs sha256sum | tee SHA256SUMS
