.PHONY: test lint rust-test bench bench-hca fuzz freeze bindings packages
.PHONY: python python-lint python-test web-lint install-test bench-python bench-report
.PHONY: dist dist-test

# What the tests need, by its names in Debian 12. tests/unpack-debian fetches the rest.
PACKAGES = gcc g++ libc6-dev libclang-dev libibumad-dev libibmad-dev
PACKAGES += ibsim-utils libumad2sim0 infiniband-diags iproute2 time
PACKAGES += python3-venv chromium fonts-dejavu-core
# Any Node.js will do, and the builds from outside Debian conflict with its npm.
PACKAGES += $(if $(shell command -v npm),,npm)

SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
APT = $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get -q
STATES = $(shell dpkg-query -Wf '$${db:Status-Status}=$${Package} ' $(PACKAGES) 2>/dev/null)
MISSING = $(filter-out $(patsubst installed=%,%,$(STATES)),$(PACKAGES))

test: lint rust-test python-test

lint: packages python-lint web-lint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	cargo clippy --package ibfabric --no-default-features -- -D warnings
	cd fuzz && cargo fmt --check && cargo clippy --locked -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --workspace --no-deps

rust-test: packages target/debian
	cargo test --workspace --no-fail-fast
	cargo test --workspace --bench '*'

python-lint: .venv/ready
	.venv/bin/ruff format --check
	.venv/bin/ruff check
	.venv/bin/mypy

# The report's script and styles.
web-lint: node_modules/ready
	node_modules/.bin/biome check --error-on-warnings
	node_modules/.bin/tsc

node_modules/ready: package-lock.json | packages
	npm ci --no-audit --no-fund
	touch $@

# pytest also runs the notebook and the manual's Python, and drives the report in Chromium.
python-test: python target/debian
	.venv/bin/python -m mypy.stubtest --mypy-config-file pyproject.toml \
	    --allowlist python/stubtest-allowlist.txt ibfabric
	.venv/bin/pytest

# Builds the Python package in place, for .venv.
python: .venv/ready
	VIRTUAL_ENV="$(CURDIR)/.venv" .venv/bin/maturin develop --locked

.venv/ready: python/requirements-dev.txt | packages
	python3 -m venv .venv
	.venv/bin/pip install --quiet --requirement $<
	touch $@

# Installs the last commit in each way that users do, outside the checkout.
install-test: .venv/ready
	tests/install

# A tarball, a .deb, an .rpm and a wheel for glibc 2.28, in dist/.
ARCHS = x86_64 aarch64
dist: PACKAGES = gcc libc6-dev python3-venv rpm gettext-base file
dist: target/dist-tools/ready | packages
	packaging/build $(ARCHS)

# Checks them all, and installs the .deb here for a moment.
dist-test: PACKAGES += binutils qemu-user man-db systemd
dist-test: packages target/debian
	$(MAKE) dist
	tests/dist

# Rust for both architectures, and glibc 2.28 itself to test on. It is the oldest Rust that the
# crates claim to build with, which keeps that claim true.
OLDEST_RUST = $(shell sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
target/dist-tools/ready: packaging/requirements.txt Cargo.toml | packages
	@command -v micromamba >/dev/null || { \
	    echo "make dist needs micromamba, to fetch Rust for both architectures."; exit 1; }
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)/rust" \
	    --override-channels --channel conda-forge rust=$(OLDEST_RUST).0 \
	    rust-std-x86_64-unknown-linux-gnu rust-std-aarch64-unknown-linux-gnu \
	    sysroot_linux-64=2.28 sysroot_linux-aarch64=2.28
	python3 -m venv $(@D)/python
	$(@D)/python/bin/pip install --quiet --requirement $<
	touch $@

# Whole processes beside the stock tools, under ibsim, and then checks of sick fabrics beside a
# healthy one. FABRIC=FILE adds a topology file.
bench: packages target/debian
	cargo build --release --package ibfabric --package benches --bin ibfabric --bin compare
	target/release/compare $(FABRIC) 36x36 64x40
	cargo bench --package benches --bench sick

# The same on a real port, read-only. PORT="mlx5_0 1" names one.
bench-hca:
	cargo build --release --package ibfabric --package benches --bin ibfabric --bin hca
	$(SUDO) target/release/hca $(PORT)

FUZZ_TARGETS = $(basename $(notdir $(wildcard fuzz/fuzz_targets/*.rs)))
FUZZ_SECONDS = 600
CASES = ibfabric/tests/command/cases

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

# No sanitizer, and so no nightly compiler: the targets reach none of our unsafe code.
fuzz-%: | target/bin/cargo-fuzz fuzz/corpus
	target/bin/cargo-fuzz run --sanitizer none --codegen-units 16 $* -- \
	    -max_total_time=$(FUZZ_SECONDS) -timeout=60 -len_control=0

# What the file readers start from.
fuzz/corpus:
	mkdir -p $(FUZZ_TARGETS:%=$@/%)
	cp ibfabric/src/format/snapshot/tests/v1.json $@/snapshot
	gzip -cd $(CASES)/ring-minhop.json.gz > $@/snapshot/ring.json
	cargo run -- snapshot --sim demo --physical --no-counters $@/snapshot/physical.json
	cargo run -- discover --load $@/snapshot/v1.json --allow-partial > $@/topology/v1
	cp $(CASES)/ibdiagnet2/ibdiagnet2.db_csv $@/db_csv
	cp $(CASES)/ports.txt $@/listing
	cargo run -- links --load $(CASES)/ring-minhop.json.gz > $@/listing/links
	cargo run -- links --load $(CASES)/ring-minhop.json.gz -l -p > $@/listing/lines
	sed '2,3s/$$/ w=3 s=7 e=4/' tests/tests/rigs/routes/ring4.net > $@/netlist/ring
	cargo run -- routes --dump --load $(CASES)/ring-minhop.json.gz > $@/tables/ring
	echo '0x0002c90300001234 "leaf1"' > $@/name_map/one
	cargo run -- cabling --sim demo > $@/plan/demo
	echo 'no-sm masters=1 until=2027-01-31 # a note' > $@/known/one
	printf '0x1 0x11\n\n0x2 0x22\n\0000x1:1 0x2:7\n\0000x2 0x4 0x5\n' > $@/keys/two
	mkdir -p target/tmp/no-sysfs/class
	-cargo run -- health --sysfs target/tmp/no-sysfs --state $@/health_state/none
	printf 'SymbolErrors=10\nSymbolBER=1e-14\n' > $@/thresholds/one

target/bin/cargo-fuzz:
	cargo install --locked --root target cargo-fuzz

# Python beside Rust, on a topology file: make bench-python FABRIC=selene.topo
bench-python: .venv/ready
	$(if $(FABRIC),,$(error name a topology file with FABRIC=FILE))
	VIRTUAL_ENV="$(CURDIR)/.venv" .venv/bin/maturin develop --locked --release
	cargo run --release --package benches --bin python -- "$(CURDIR)/.venv/bin/python" "$(FABRIC)"

# The report in Chromium, on 40,960 hosts. FABRIC=FILE adds a topology file.
bench-report: .venv/ready
	cargo run --release --package benches --bin report -- "$(CURDIR)/.venv/bin/python" $(FABRIC)

# Records what a release promises, in a new folder: make freeze RELEASE=abc1234
freeze: python
	$(if $(RELEASE),,$(error name the release with RELEASE=COMMIT))
	test ! -e released/$(RELEASE)
	rm -rf target/tmp/freeze
	cargo test --workspace --test gates
	.venv/bin/pytest python/tests/test_released.py
	cargo run -- snapshot --sim demo target/tmp/freeze/demo.json.gz
	cd target/tmp/freeze && sha256sum * > ../SHA256SUMS && mv ../SHA256SUMS .
	cp -r target/tmp/freeze released/$(RELEASE)

# Writes ibmad-sys's bindings again, from the installed header.
bindings: packages
	UPDATE_EXPECT=1 cargo test --package rigs --test rigs bindings::

packages:
	@command -v apt-get >/dev/null || { \
	    echo "make test sets itself up on Debian 12 for x86-64. Elsewhere, install opensm and"; \
	    echo "your system's equivalents of: $(PACKAGES)"; \
	    echo "Then run: cargo test --workspace -- --skip kernel::"; exit 1; }
	$(if $(MISSING),$(APT) update && $(APT) install -y --no-remove --no-install-recommends $(MISSING))

target/debian: tests/unpack-debian | packages
	$(APT) update
	tests/unpack-debian $@
