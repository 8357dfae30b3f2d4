//! Files as people save them, and places that cannot be written.

use crate::command_line::{Folder, SHADER};
use std::fs;
use std::process::{Command, Stdio};

#[test]
fn files_as_people_save_them_give_the_same_code() {
    let folder = Folder::with(&[("a.slang", SHADER)]);
    let expected = folder.succeed("a.slang -target spirv").out;
    let marked = format!("\u{feff}{}", SHADER.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let latin1 = SHADER.chars().map(|character| character as u8).collect();
    for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin1] {
        folder.write("mes données/b.slang", &bytes);
        assert_eq!(folder.feed(&["mes données/b.slang", "-target", "spirv"], "").out, expected);
    }
    assert_eq!(folder.feed(&["-lang", "slang", "-target", "spirv", "--", "-"], SHADER).out, expected);
}

#[test]
fn includes_are_found_however_their_paths_and_ends_are_written() {
    let folder = Folder::with(&[("a.slang", SHADER)]);
    let expected = folder.succeed("a.slang -target spirv").out;
    folder.write("mes données/à part/b.h", format!("\u{feff}{SHADER} // no newline follows").as_bytes());
    for path in ["mes données/à part/b.h", r"mes données\à part\b.h", r".\mes données\..\mes données/à part\b.h"]
    {
        folder.write("a.slang", format!("#include \"{path}\"").as_bytes());
        assert_eq!(folder.succeed("a.slang -target spirv").out, expected, "{path}");
    }
}

#[test]
fn a_closed_pipe_is_reported_and_no_file_is_replaced() {
    let folder = Folder::with(&[("a.slang", SHADER), ("a.json", "old")]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_argotc"));
    command.args(["a.slang", "-target", "spirv", "-reflection-json", "a.json"]).current_dir(folder.0.path());
    let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains("cannot write the standard output"), "{message}");
    assert_eq!(folder.read("a.json"), "old");
}

#[test]
#[cfg(unix)]
fn a_read_only_folder_is_reported_and_no_file_is_replaced() {
    use std::os::unix::{fs::MetadataExt, fs::PermissionsExt, process::CommandExt};
    const NOBODY: u32 = 65534;
    let folder = Folder::with(&[("a.slang", SHADER), ("a.spv", "old")]);
    let path = folder.0.path();
    let mut command = Command::new(env!("CARGO_BIN_EXE_argotc"));
    // Permissions do not stop root. Another user may not reach the build's folder, but may follow a descriptor.
    let program = fs::File::open(env!("CARGO_BIN_EXE_argotc")).unwrap();
    if path.metadata().unwrap().uid() == 0 {
        command = Command::new("/dev/fd/0");
        command.stdin(program).uid(NOBODY);
    }
    fs::set_permissions(path, fs::Permissions::from_mode(0o555)).unwrap();
    let output = command.args(["a.slang", "-o", "a.spv"]).current_dir(path).output().unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains("`a.spv`: Permission denied"), "{message}");
    assert_eq!(folder.read("a.spv"), "old");
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_midway_leaves_the_old_file_whole() {
    let folder = Folder::with(&[("a.slang", SHADER), ("a.spvasm", "old")]);
    let limited = "trap '' XFSZ; ulimit -f 1; exec \"$0\" a.slang -o a.spvasm";
    let mut command = Command::new("sh");
    let output = command.args(["-c", limited, env!("CARGO_BIN_EXE_argotc")]).current_dir(&folder.0).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains("cannot write `a.spvasm`"), "{message}");
    assert_eq!((folder.read("a.spvasm").as_str(), fs::read_dir(&folder.0).unwrap().count()), ("old", 2));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported() {
    let outcome = Folder::with(&[("a.slang", SHADER)]).run("a.slang -target spirv -o /dev/full");
    assert!(outcome.status == 1 && outcome.err.contains("No space left"), "{}", outcome.err);
}
