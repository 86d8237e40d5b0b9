#!/usr/bin/env bash
# Installs the archive of `make dist` with these arguments for make, deletes its sources, and tries
# the program and the library's example.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

make -C "$(dirname "$0")/../.." -s dist BUILD="$work"
cd "$work"
tar -xzf sartre-*.tar.gz
make -C sartre-*/ -s "$@" install PREFIX="$work/prefix" >/dev/null

# A package's tree has the same files, and uninstalling leaves none.
make -C sartre-*/ -s "$@" install PREFIX=/usr DESTDIR="$work/package"
diff <(cd prefix && find . | sort) <(cd package/usr && find . | sort)
grep -qx prefix=/usr package/usr/lib/pkgconfig/sartre.pc
make -C sartre-*/ -s uninstall PREFIX=/usr DESTDIR="$work/package"
test -z "$(find package ! -type d)"
rm -r sartre-*

prefix/bin/sartre validate | tail -n 1
sed '1,/c ball.c$/d; /^[`]/,$d' prefix/share/doc/sartre/docs/library.md >ball.c
read -ra flags < <(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs sartre)
cc -std=c99 -Wall -Wextra -Werror ball.c "${flags[@]}" -lm -o ball
./ball | tail -n 1
