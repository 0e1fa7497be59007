//! The committed bindings are what bindgen makes of the installed `umad.h`.
//! `make bindings` writes them again.

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ibmad-sys/src");

/// What the product needs. Each is in rdma-core 12, and works under ibsim.
const NEEDED: &str = "umad_init umad_get_ca umad_release_ca umad_get_port umad_release_port \
    umad_open_port umad_close_port umad_get_fd umad_register umad_register_oui umad_size umad_send \
    umad_recv";
/// What lists the devices since rdma-core 26, and before.
const NEW_LIST: &str = "umad_get_ca_device_list umad_free_ca_device_list";
const OLD_LIST: &str = "umad_get_cas_names";

fn builder(name: &str, list: &str) -> bindgen::Builder {
    bindgen::builder()
        .header_contents("wrapper.h", "#include <infiniband/umad.h>")
        .allowlist_function(format!("{NEEDED} {list}").replace(' ', "|"))
        .dynamic_library_name(name)
        .dynamic_link_require_all(true)
        .derive_default(true)
        .generate_comments(false)
        .disable_header_comment()
        // The assertions would hold one machine's pointer size.
        .layout_tests(false)
}

fn assert_committed(file: &str, builder: bindgen::Builder) {
    let generated = builder.generate().expect("bindgen needs libclang-dev and libibumad-dev");
    expect_test::expect_file![format!("{SOURCE}/{file}")].assert_eq(&generated.to_string());
}

#[test]
fn committed_bindings_match_the_header() {
    assert_committed("bindings.rs", builder("Umad", NEW_LIST).allowlist_type("ib_user_mad"));
    // It shares the types of the first.
    assert_committed("base.rs", builder("BaseUmad", OLD_LIST).allowlist_recursively(false));
}
