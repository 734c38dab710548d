# Real data is used where it lies beside the project; otherwise bench downloads it.
ifneq ($(wildcard ../shared/data),)
export BENCH_DATA ?= $(abspath ../shared/data)
endif
ifneq ($(wildcard ../shared/wild),)
export BENCH_WILD ?= $(abspath ../shared/wild)
endif
export PATH := $(PATH):$(CURDIR)/.tools/bin

BUILD    = -buildvcs=auto
DIST     = rmfbench-$(shell go env GOOS)-$(shell go env GOARCH)
STATIC   = $(if $(findstring windows,$(DIST)),-extldflags=-static)
CPU_EXPERIMENTS = sphere sphere-all torus so3 guidance hypersphere conflict throughput distill

.PHONY: build demo test lint install dist generate gate gate-power bench reproduce best
.PHONY: test-browser test-mlflow test-slurm test-torch test-reuse test-kills test-arm64 test-cuda test-dist gpu-check

build:
	go build $(BUILD) -o bin/ ./bench

demo: build
	bin/bench run experiments/demo.toml

test:
	go test ./...

test-browser:
	go test -count=1 -tags integration ./bench/cli -run Dashboard

test-mlflow:
	go test -count=1 -tags integration ./reports/mlflow

test-slurm:
	go test -count=1 -tags integration ./bench/slurm

test-torch:
	PATH="$(CURDIR)/.tools/torch/bin:$$PATH" go test -count=1 -tags integration ./bench ./bench/outside -run 'PyTorch|NumPy'

# Which edits retrain which models, and the example of a user's own module.
test-reuse:
	go test -count=1 -tags integration ./bench -run 'Edits|ExampleModule'

# The long form of a test that make test runs too.
test-kills:
	go test -count=1 -timeout 2h -v ./bench -run KillsAtRandom -kills 1000 -writers 32

# The NEON kernels, under emulation (Debian's qemu-user and libc6-arm64-cross). The skipped tests are too slow there.
ARM64 = GOARCH=arm64 CGO_ENABLED=0 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
test-arm64:
	$(ARM64) GOOS=darwin go vet ./internal/kernel/...
	$(ARM64) go test -exec qemu-aarch64 ./internal/kernel/...
	$(ARM64) go test -exec qemu-aarch64 ./methods/network/cpu -run /neon -skip 'Gorgonia|Threads|Allocates'
	$(ARM64) go test -exec qemu-aarch64 ./methods/train ./bench/score -run 'Golden(Losses|Field|MMD)|MMDMatches|EqualSets|Version' -skip /gorgonia

test-cuda:
	methods/network/cuda/testdata/check.sh

gpu-check: build
	benchmarks/gpu-check.sh $(ARGS)

generate:
	go generate ./internal/kernel/...

lint:
	@unformatted=$$(gofmt -l $$(git ls-files '*.go')); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet -tags integration ./...
	golangci-lint run
	for module in internal/kernel/gen examples/own-method; do (cd $$module && go vet ./... && golangci-lint run) || exit; done

install:
	go install $(BUILD) ./bench

dist:
	rm -rf dist/$(DIST)
	go build $(BUILD) -trimpath -ldflags='-s -w $(STATIC)' -o dist/$(DIST)/ ./bench
	go run ./internal/notices > dist/$(DIST)/NOTICES.txt
	cp -R README.md CHANGELOG.md LICENSE CITATION.cff docs examples dist/$(DIST)/
	tar -C dist -czf dist/$(DIST).tar.gz $(DIST)

# Unpacks the archive and uses it from an empty folder, with no data and no network.
test-dist: dist
	tmp=$$(mktemp -d) && trap 'cd /; rm -rf "$$tmp"' EXIT && tar -C "$$tmp" -xzf dist/$(DIST).tar.gz && \
	mkdir "$$tmp/empty" && cd "$$tmp/empty" && unset BENCH_DB && export BENCH_DATA="$$tmp/none" BENCH_MIRROR=off && \
	for command in --version verify 'run demo' 'report --all --out report.html'; do ../$(DIST)/bench $$command || exit; done

gate: build
	bin/bench check experiments/ci.toml --baseline experiments/baselines/ci.json

gate-power:
	bench/gate/power.sh

bench: build
	go run ./benchmarks $(ARGS)

# Stop it whenever you like: it goes on from where it was.
reproduce: build
	for name in $(CPU_EXPERIMENTS); do bin/bench run experiments/$$name.toml || exit; done
	bin/bench report --all --paper
	bin/bench report --table 1a,2b,3a,4,5a,5d,6a,7,8a,9a --paper --out docs/results/paper.md
	for n in 3 4 6; do bin/bench report --figure $$n --out docs/results/figure-$$n.png || exit; done

best: build
	for name in best quick likelihood diffusion peptides; do bin/bench run experiments/$$name.toml --db runs/best.db || exit; done
