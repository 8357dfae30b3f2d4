//! Runs each `argotc` command that the README and the docs show.

use crate::command_line::Folder;
use std::collections::HashSet;
use std::fs;
use std::path::Path;

const KERNEL: &str = "RWStructuredBuffer<float> data; struct Params { float factor; } ConstantBuffer<Params> params;
    [vk::constant_id(0)] const int offset = 0;
    [shader(\"compute\")] [numthreads(1, 1, 1)]
    void main(uint id : SV_DispatchThreadID) { data[id] = data[id] * params.factor + offset; }";

fn copy(from: &Path, name: &str, folder: &Folder) {
    match fs::read_dir(from.join(name)) {
        Ok(entries) => {
            entries.for_each(|it| copy(from, &format!("{name}/{}", it.unwrap().file_name().display()), folder))
        }
        Err(_) => folder.write(name, &fs::read(from.join(name)).unwrap()),
    }
}

/// A line with a placeholder, such as `<input>`, `[options]` or `FILE`, is a synopsis.
fn command_in(line: &str) -> Option<&str> {
    let command = line.strip_prefix("argotc ").or_else(|| line.strip_prefix("cargo run --release -- "))?;
    let command = command.split(" #").next()?.trim_end();
    (!command.contains(['<', '[']) && !command.contains("FILE")).then_some(command)
}

#[test]
#[ignore = "needs DXC, glslang, ptxas, a C++ compiler, and Vulkan and OpenCL devices"]
fn the_commands_that_are_shown_work() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = Folder::with(&[("shader.slang", KERNEL), ("kernel.slang", KERNEL)]);
    copy(&project, "examples", &folder);
    folder.succeed("shader.slang -o shader.spv");
    folder.succeed("run kernel.slang --set data=1,2,3 --save data=input.npy");
    let pages = fs::read_dir(project.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.chain([project.join("README.md")]).filter(|path| path.extension().is_some_and(|it| it == "md"));
    let (mut commands, mut failures) = (HashSet::new(), Vec::new());
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        for line in text.split("```").skip(1).step_by(2).flat_map(str::lines) {
            let Some(command) = command_in(line).filter(|&it| commands.insert(it.to_owned())) else { continue };
            let outcome = folder.run(command);
            // Without these, the command must still get as far as looking for them.
            let may_lack = ["cannot find the tool `metal`", "the CUDA driver is missing"];
            let lacks = may_lack.iter().any(|message| outcome.err.contains(message));
            if outcome.status != 0 && !(outcome.status == 1 && lacks) {
                failures.push(format!("{}: {line}\n{}", page.display(), outcome.err));
            }
        }
    }
    assert!(commands.len() > 15 && failures.is_empty(), "{} commands\n{}", commands.len(), failures.join("\n"));
}
