#!/bin/sh
# Fails unless the given library needs nothing newer than glibc 2.17 and names no folder.
set -eu

dynamic=$(readelf --wide --dynamic --version-info "$1")
newest=$(echo "$dynamic" | grep -o 'GLIBC_[0-9A-Z_.]*' | sort -V | tail -n 1)
if [ "$(printf '%s\nGLIBC_2.17\n' "$newest" | sort -V | tail -n 1)" != GLIBC_2.17 ]; then
  echo "$1 needs $newest" >&2
  exit 1
fi
if echo "$dynamic" | grep -E 'RPATH|RUNPATH' >&2; then
  echo "$1 names a folder of the machine that built it" >&2
  exit 1
fi
echo "$1 needs at most $newest"
