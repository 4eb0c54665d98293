#!/bin/sh
# Runs a pinned Gradle, which it first installs in the Gradle home if it is not there.
set -eu

version=9.3.1
url=${SPILLWAY_GRADLE_URL:-https://services.gradle.org/distributions/gradle-$version-bin.zip}
sha256=${SPILLWAY_GRADLE_SHA256:-b266d5ff6b90eada6dc3b20cb090e3731302e553a27c5d3e4df1f0d76beaff06}
cache=${GRADLE_USER_HOME:-$HOME/.gradle}/spillway
home=$cache/gradle-$version

fail() {
  echo "gradlew: $1" >&2
  exit 1
}

# Each of these leaves gradle-$version in $staging.
from_conda_forge() {
  command -v micromamba >/dev/null &&
    micromamba create -q -y -p "$staging/conda" -c conda-forge --no-deps "gradle=$version" >&2 &&
    cp -R "$staging/conda/share/gradle-$version" "$staging"
}

from_zip() {
  curl -fsSL -o "$staging/gradle.zip" "$url" || fail "cannot download $url"
  if command -v sha256sum >/dev/null; then digest=sha256sum; else digest='shasum -a 256'; fi
  [ "$($digest <"$staging/gradle.zip" | cut -d' ' -f1)" = "$sha256" ] ||
    fail "$url does not have the SHA-256 $sha256"
  (cd "$staging" && "${JAVA_HOME:+$JAVA_HOME/bin/}jar" xf gradle.zip)
}

if [ ! -f "$home/bin/gradle" ]; then
  echo "Installing Gradle $version in $cache" >&2
  mkdir -p "$cache"
  staging=$(mktemp -d "$cache/staging.XXXXXX")
  trap 'rm -rf "$staging"' EXIT
  from_conda_forge || from_zip
  [ -d "$home" ] || mv "$staging/gradle-$version" "$home"
  rm -rf "$staging"
fi

exec sh "$home/bin/gradle" --project-dir "$(dirname "$0")" "$@"
