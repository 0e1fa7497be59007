# Packs the tree that packaging/build has made, as it is, and for any architecture.
%global __os_install_post %{nil}
%global _build_id_links none
# RHEL 8 reads this payload, and accepts this digest in FIPS mode.
%global _binary_payload w6.xzdio
%global _binary_filedigest_algorithm 8

Name: ibfabric
Version: %{ibfabric_version}
Release: 1
Summary: Discover, diagnose and watch InfiniBand fabrics
License: MIT OR Apache-2.0
# It is loaded at run time, and saved fabrics need none.
Recommends: libibumad

%description
ibfabric sends management datagrams through libibumad to find faults in
cables, counters, routes and the subnet manager, and says what it could not
see. It also reads saved fabrics and the dumps of other tools.

%install
cp -a %{tree} %{buildroot}/usr

%files
/usr/bin/ibfabric
/usr/lib/systemd/system/ibfabric-watch.service
/usr/share/bash-completion/completions/ibfabric
/usr/share/fish/vendor_completions.d/ibfabric.fish
/usr/share/zsh/site-functions/_ibfabric
%doc /usr/share/doc/ibfabric
%doc /usr/share/man/man1/ibfabric*.1.gz
