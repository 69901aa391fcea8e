#!/usr/bin/env bash
# Installs what is missing, builds build/halocline and runs a case on this machine.
set -euo pipefail
if (($# == 0)); then
  echo "usage: $0 CASE.toml [options of halocline run]" >&2
  exit 2
fi
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

require_cmake
install_missing "${solver_packages[@]}"
install_missing "${tool_packages[@]}" || echo "Only halocline-plot and halocline-scale need those, so the run goes on." >&2
build build halocline
exec "$root/build/halocline" run "$@"
