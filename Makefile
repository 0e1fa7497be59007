.PHONY: test lint rust-test bindings packages
.PHONY: python python-lint python-test install-test bench-python

# What the tests need, by its names in Debian 12. tests/unpack-debian fetches the rest.
PACKAGES = gcc libc6-dev libclang-dev libibumad-dev libibmad-dev
PACKAGES += ibsim-utils libumad2sim0 infiniband-diags iproute2
PACKAGES += python3-venv

SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
APT = $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get -q
STATES = $(shell dpkg-query -Wf '$${db:Status-Status}=$${Package} ' $(PACKAGES) 2>/dev/null)
MISSING = $(filter-out $(patsubst installed=%,%,$(STATES)),$(PACKAGES))

test: lint rust-test python-test

lint: packages python-lint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	cargo clippy --package ibfabric --no-default-features -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --workspace --no-deps

rust-test: packages target/debian
	cargo test --workspace --no-fail-fast
	cargo test --workspace --bench codec

python-lint: .venv/ready
	.venv/bin/ruff format --check
	.venv/bin/ruff check
	.venv/bin/mypy

# pytest also runs the notebook, and the Python examples in README.md and docs/.
python-test: python target/debian
	.venv/bin/python -m mypy.stubtest --mypy-config-file pyproject.toml ibfabric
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

# Python beside Rust, on a topology file: make bench-python FABRIC=selene.topo
bench-python: .venv/ready
	$(if $(FABRIC),,$(error name a topology file with FABRIC=FILE))
	VIRTUAL_ENV="$(CURDIR)/.venv" .venv/bin/maturin develop --locked --release
	cargo run --release --package benches --bin python -- "$(CURDIR)/.venv/bin/python" "$(FABRIC)"

# Writes ibmad-sys's bindings again, from the installed header.
bindings: packages
	WRITE_BINDINGS=1 cargo test --package rigs --test rigs bindings::

packages:
	@command -v apt-get >/dev/null || { \
	    echo "make test sets itself up on Debian 12 for x86-64. Elsewhere, install opensm and"; \
	    echo "your system's equivalents of: $(PACKAGES)"; \
	    echo "Then run: cargo test --workspace -- --skip kernel::"; exit 1; }
	$(if $(MISSING),$(APT) update && $(APT) install -y --no-remove --no-install-recommends $(MISSING))

target/debian: tests/unpack-debian | packages
	$(APT) update
	tests/unpack-debian $@
