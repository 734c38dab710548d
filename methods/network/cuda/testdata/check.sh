#!/bin/bash
# Everything about the cuda engine that needs no GPU. Run it from the repository's
# root. It installs NVIDIA's libraries and headers from conda-forge in $CUDA_CHECK
# (.tools/cuda-check), builds the emulator against them, and runs the tests on both.
set -eu
release=13.2
prefix=$(realpath -m "${CUDA_CHECK:-.tools/cuda-check}/$release")
if [ ! -e "$prefix/installed" ]; then
	micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
		"cuda-version=$release" cuda-nvrtc-dev libcublas-dev cuda-driver-dev
	touch "$prefix/installed"
fi
export CUDA_TOOLKIT=$(echo "$prefix"/targets/*-linux)

# Only NVRTC is real in this folder.
export CUDA_EMULATOR=$(mktemp -d)
trap 'rm -r "$CUDA_EMULATOR"' EXIT
g++ -std=c++17 -O3 -fno-strict-aliasing -Wall -Wno-unknown-pragmas -shared -fPIC -pthread -I "$CUDA_TOOLKIT/include" \
	-o "$CUDA_EMULATOR/libcuda.so.1" methods/network/cuda/testdata/{driver,blas}.cpp
for real in "$CUDA_TOOLKIT"/lib/libcublasLt.so.??; do
	ln -s libcuda.so.1 "$CUDA_EMULATOR/${real##*/}"
done
ln -s "$CUDA_TOOLKIT"/lib/libnvrtc*.so.* "$CUDA_EMULATOR"

BENCH_CUDA=$CUDA_EMULATOR go test -count=1 -tags integration ./methods/network/cuda/... "$@"
BENCH_CUDA=$CUDA_EMULATOR go test -count=1 -v ./methods/train -run Golden/cuda-strict | grep -Ev '^=== |^ {8}--- PASS'
[ "${PIPESTATUS[0]}" = 0 ]
go test -count=1 -tags integration ./bench -run CUDA
