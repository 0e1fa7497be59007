.PHONY: test lint rust-test bindings packages

# What the tests need, by its names in Debian 12. tests/unpack-debian fetches the rest.
PACKAGES = gcc libc6-dev libclang-dev libibumad-dev libibmad-dev
PACKAGES += ibsim-utils libumad2sim0 infiniband-diags iproute2

SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
APT = $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get -q
STATES = $(shell dpkg-query -Wf '$${db:Status-Status}=$${Package} ' $(PACKAGES) 2>/dev/null)
MISSING = $(filter-out $(patsubst installed=%,%,$(STATES)),$(PACKAGES))

test: lint rust-test

lint: packages
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	cargo clippy --package ibfabric --no-default-features -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --workspace --no-deps

rust-test: packages target/debian
	cargo test --workspace --no-fail-fast
	cargo test --workspace --bench codec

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
