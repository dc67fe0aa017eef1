#!/usr/bin/env bash
# What the action, the GitLab template and the release share. It keeps to the bash 3.2 of macOS.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if command -v sha256sum >/dev/null; then sha256=(sha256sum); else sha256=(shasum -a 256); fi

fail() {
  echo "driftgate: $*" >&2
  exit 2
}

crate_field() { sed -n "/^$1 = /{s/.*\"\(.*\)\"/\1/p;q;}" "$root/Cargo.toml"; }

archive_name() {
  local system=unknown-linux-musl machine
  [[ $(uname -s) != Darwin ]] || system=apple-darwin
  machine=$(uname -m)
  echo "driftgate-${machine/arm64/aarch64}-$system.tar.gz"
}

fetch() { curl --fail --silent --show-error --location --retry 3 --connect-timeout 20 "$@"; }

# download REPOSITORY_URL REF FOLDER: leaves FOLDER/driftgate, if REF is a release for this machine.
download() {
  local release=${1%.git}/releases/download/$2 folder=$3 archive expected actual
  [[ $2 == "v$(crate_field version)" ]] || return 0
  archive=$(archive_name)
  expected=$(fetch "$release/SHA256SUMS" | awk -v name="$archive" '$2 == name {print $1}') || expected=
  if [[ -z $expected ]]; then
    echo "driftgate: found no $archive for $2, so it comes from source" >&2
    return 0
  fi
  mkdir -p "$folder"
  fetch --output "$folder/$archive" "$release/$archive" || fail "cannot download $archive of $2"
  actual=$("${sha256[@]}" <"$folder/$archive")
  [[ ${actual%% *} == "$expected" ]] || fail "$archive of $2 does not match its checksum"
  tar -xzf "$folder/$archive" -C "$folder" driftgate
}

# Names what a build depends on. A branch moves, and the action's checkout has no commit to go by.
build_key() (
  cd "$root"
  {
    uname -sm
    getconf GNU_LIBC_VERSION 2>/dev/null || true
    find Cargo.toml Cargo.lock examples/requests migrations src templates -type f |
      LC_ALL=C sort | tr '\n' '\0' | xargs -0 "${sha256[@]}"
  } | "${sha256[@]}" | cut -c 1-32
)

# build FOLDER: leaves FOLDER/driftgate.
build() (
  # Away from the planned repository, whose rust-toolchain.toml would count.
  cd "$root"
  unset GITHUB_TOKEN GITLAB_TOKEN DRIFTGATE_TOKEN DRIFTGATE_ID_TOKEN
  needed=$(crate_field rust-version)
  found=$(cargo --version 2>/dev/null | cut -d ' ' -f 2) || found=0
  if [[ $(printf '%s\n' "$needed" "$found" | sort -t . -k 1,1n -k 2,2n | head -n 1) != "$needed" ]]; then
    command -v rustup >/dev/null || fail "building needs Rust $needed or rustup, and a C compiler"
    rustup toolchain install "$needed" --profile minimal --no-self-update
    export RUSTUP_TOOLCHAIN=$needed
  fi
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cargo install --locked --path . --root "$scratch" --target-dir "$scratch/target"
  mkdir -p "$1"
  mv "$scratch/bin/driftgate" "$1/"
)

# Appends the words of a text to `arguments`. Quotes and backslashes work as in a shell, and
# nothing is expanded.
add_words() {
  local text=$1 word='' begun='' quote='' char next i
  for ((i = 0; i < ${#text}; i++)); do
    char=${text:i:1} next=${text:i+1:1}
    if [[ $char == \\ && (-z $quote || ($quote == \" && $next == [\"\\\$\`$'\n'])) ]]; then
      [[ $next == $'\n' ]] || word+=$next begun=1
      i=$((i + 1))
    elif [[ $char == "$quote" ]]; then
      quote=''
    elif [[ -z $quote && $char == [\"\'] ]]; then
      quote=$char begun=1
    elif [[ -z $quote && $char == [[:space:]] ]]; then
      [[ -z $begun ]] || arguments+=("$word")
      word='' begun=''
    else
      word+=$char begun=1
    fi
  done
  [[ -z $quote ]] || fail "args has a $quote that is never closed"
  [[ -z $begun ]] || arguments+=("$word")
}

# plan FORGE BASE COMMENT: takes the rest from the INPUT_ variables.
plan() {
  local range=$2 arguments
  [[ $range == *..* ]] || range+=..HEAD
  arguments=("--git=$range")
  [[ -z ${INPUT_RENDER:-} ]] || arguments+=("--render=$INPUT_RENDER")
  [[ -z ${INPUT_SERVER:-} ]] || arguments+=("--server=$INPUT_SERVER")
  case $3 in
    true)
      arguments+=("--comment=$1")
      [[ -z ${INPUT_COMMENT_KEY:-} ]] || arguments+=("--comment-key=$INPUT_COMMENT_KEY")
      ;;
    false) ;;
    *) fail "comment must be true or false" ;;
  esac
  add_words "${INPUT_ARGS:-}"
  exec driftgate plan "${arguments[@]}" -- "${INPUT_FOLDER:-.}"
}
