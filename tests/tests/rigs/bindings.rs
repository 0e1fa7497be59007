//! The committed bindings are what bindgen makes of the installed `umad.h`.
//! `make bindings` writes them again.

const BINDINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ibmad-sys/src/bindings.rs");

/// What the product calls. Each is in rdma-core 44, and works under ibsim.
const FUNCTIONS: &[&str] = &[
    "umad_init",
    "umad_get_ca_device_list",
    "umad_free_ca_device_list",
    "umad_get_ca",
    "umad_release_ca",
    "umad_get_port",
    "umad_release_port",
    "umad_open_port",
    "umad_close_port",
    "umad_get_fd",
    "umad_register",
    "umad_register_oui",
    "umad_size",
    "umad_send",
    "umad_recv",
];

#[test]
fn committed_bindings_match_the_header() {
    let generated = bindgen::builder()
        .header_contents("wrapper.h", "#include <infiniband/umad.h>")
        .allowlist_function(FUNCTIONS.join("|"))
        .allowlist_type("ib_user_mad")
        .dynamic_library_name("Umad")
        .dynamic_link_require_all(true)
        .derive_default(true)
        .generate_comments(false)
        .disable_header_comment()
        // The assertions would hold one machine's pointer size.
        .layout_tests(false)
        .generate()
        .expect("bindgen needs libclang-dev and libibumad-dev")
        .to_string();
    expect_test::expect_file![BINDINGS].assert_eq(&generated);
}
