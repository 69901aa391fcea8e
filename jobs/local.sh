#!/usr/bin/env bash
# Installs what is missing, builds build/halocline and runs a case on this machine.
set -euo pipefail
if (($# == 0)); then
  echo "usage: $0 CASE.toml [options of halocline run]" >&2
  exit 2
fi
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

install_missing "${solver_packages[@]}"
build build halocline
exec "$root/build/halocline" run "$@"
