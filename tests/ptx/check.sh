#!/usr/bin/env bash
# check.sh NAME.CAPABILITY.cl compiles a program that programs.c wrote, and has NVIDIA's assembler
# check it. It leaves NAME.CAPABILITY.ptx, .cubin, and .log with each kernel's registers and spills.
set -euo pipefail
name=${1%.cl}
capability=${name##*.}
read -ra defines < <(sed -n '1{s|^// ||; s|-cl-nv-[^ ]*||; p}' "$1")
registers=$(sed -n '1s|.*-cl-nv-maxrregcount=\([0-9]*\).*|\1|p' "$1")
# Clang need not know the newest cards, since PTX for 8.0 assembles for all later ones.
clang -x cl -cl-std=CL1.2 -D__OPENCL_VERSION__=120 -Dasm=__asm__ -O2 -w -S \
    -cl-no-stdinc -include opencl-c.h \
    -target nvptx64-nvidia-nvcl \
    -march="sm_$((capability < 80 ? capability : 80))" -Xclang -target-feature -Xclang +ptx75 \
    -Xclang -mlink-builtin-bitcode -Xclang "${LIBCLC:-/usr/lib/clc}/nvptx64--nvidiacl.bc" \
    "${defines[@]}" -o "$name.ptx" "$1"
"${PTXAS:-ptxas}" -v -arch "sm_$capability" -maxrregcount "${registers:-255}" \
    -o "$name.cubin" "$name.ptx" >"$name.log" 2>&1 ||
    { cat "$name.log"; exit 1; }
