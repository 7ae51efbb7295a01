#!/bin/sh
# Installs the programs that the tests need, where it may; otherwise prints the command that does.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }
java_is_recent() { java -version 2>&1 | grep -Eq 'version "(1[7-9]|[2-9][0-9])'; }

apt="" brew=""
java_is_recent || { apt="$apt default-jre-headless"; brew="$brew openjdk@17"; }
has mvn || { apt="$apt maven"; brew="$brew maven"; }
has chromium || has chromium-browser || has google-chrome || { apt="$apt chromium"; brew="$brew chromium"; }
[ -n "$apt" ] || exit 0

if has apt-get; then
    install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends$apt"
    if [ "$(id -u)" = 0 ]; then exec sh -c "$install"; fi
    if sudo -n true 2>/dev/null; then exec sudo sh -c "$install"; fi
    echo "The tests need more programs. Run: sudo apt-get install$apt" >&2
elif has brew; then
    echo "The tests need more programs. Run: brew install$brew" >&2
else
    echo "The tests need Java 17 or later, Maven and Chromium. Install your system's packages for:$apt" >&2
fi
exit 1
