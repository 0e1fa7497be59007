use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::demo;
use crate::format::file;
use crate::{Fabric, format};

#[test]
fn a_save_follows_links_and_keeps_permissions() {
    let (folder, fabric) = (tempfile::tempdir().unwrap(), demo());
    let [target, link, outer] =
        ["a/target", "a/link", "outer"].map(|name| folder.path().join(name));
    fs::create_dir(folder.path().join("a")).unwrap();
    symlink("target", &link).and_then(|()| symlink("a/link", &outer)).unwrap();
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;

    fabric.save(&outer).unwrap();
    let ordinary = folder.path().join("ordinary");
    fs::write(&ordinary, "").unwrap();
    assert_eq!(mode(&target), mode(&ordinary));

    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, Permissions::from_mode(0o660)).unwrap();
    fabric.save(&outer).unwrap();
    assert_eq!((mode(&target), Fabric::load(&target).unwrap()), (0o660, fabric));
    assert!(link.is_symlink() && outer.is_symlink());
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fabric.json");
    fs::write(&path, "old").unwrap();
    let error = file::write(&path, |out| {
        out.write_all(&[b'x'; 200_000])?;
        assert_eq!(fs::read(&path).unwrap(), b"old");
        Err(io::ErrorKind::StorageFull.into())
    });
    assert!(error.unwrap_err().to_string().ends_with("fabric.json: no storage space"));
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let (folder, fabric) = (tempfile::tempdir().unwrap(), demo());
    symlink("loop", folder.path().join("loop")).unwrap();
    for (name, cause) in
        [("none/a.json", "no such folder"), ("loop", "Too many levels"), ("", "directory")]
    {
        let path = folder.path().join(name);
        let error = fabric.save(&path).unwrap_err().to_string();
        assert!(error.starts_with(path.to_str().unwrap()) && error.contains(cause), "{error}");
    }
}

#[test]
fn an_open_descriptor_is_written_to_and_not_replaced() {
    let (folder, fabric) = (tempfile::tempdir().unwrap(), demo());
    let path = folder.path().join("log");
    let mut log = File::create(&path).unwrap();
    log.write_all(b"before\n").unwrap();
    fabric.save(format!("/dev/fd/{}", log.as_raw_fd())).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), format!("before\n{}", fabric.to_json().unwrap()));
}

#[test]
fn only_a_name_that_ends_in_gz_is_compressed_and_any_name_is_read() {
    let (folder, fabric) = (tempfile::tempdir().unwrap(), demo());
    let [packed, other] = ["a.json.gz", "a.gz.json"].map(|name| folder.path().join(name));
    fabric.save(&packed).and_then(|()| fabric.save(&other)).unwrap();
    let mut text = String::new();
    flate2::read::GzDecoder::new(File::open(&packed).unwrap()).read_to_string(&mut text).unwrap();
    assert_eq!(text, fs::read_to_string(&other).unwrap());

    fs::write(&other, super::gzip(format::topology(&fabric).to_string().as_bytes())).unwrap();
    assert_eq!(Fabric::load(other).unwrap().to_string(), fabric.to_string());
}

#[test]
fn a_pipe_is_read_up_to_the_limit_exactly() {
    for (len, limit) in [(0, 9), (300_000, 300_000), (300_001, 300_000), (131_072, 1 << 20)] {
        let (reader, mut writer) = io::pipe().unwrap();
        let feeder = std::thread::spawn(move || writer.write_all(&vec![7; len]).unwrap());
        let read = file::read(format!("/dev/fd/{}", reader.as_raw_fd()).as_ref(), limit);
        assert_eq!(read.ok(), (len as u64 <= limit).then(|| vec![7; len]));
        feeder.join().unwrap();
    }
}
