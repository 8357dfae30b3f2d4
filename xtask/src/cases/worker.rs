//! Cases run in a process of their own, so that a driver that crashes or hangs costs only one of them.

use super::{Case, bind, compare, list, text, triple};
use crate::Result;
use crate::devices::{self, dispatch};
use argotc::cli::run::Build;
use argotc_base::Target;
use argotc_run::{Checks, Device};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

/// Marks an answer among whatever else a driver prints.
const ANSWER: &str = "answer: ";

/// The cases hold whatever slangc's tests do, undefined or not.
const CHECKS: Checks =
    Checks { bounds: false, uninitialized: false, races: false, barriers: false, max_rounds: 1_000_000 };

pub struct Worker<'a> {
    arguments: &'a [String],
    process: Option<(Child, Receiver<String>)>,
}

impl<'a> Worker<'a> {
    pub fn new(arguments: &'a [String]) -> Worker<'a> {
        Worker { arguments, process: None }
    }

    fn start(&self) -> Result<(Child, Receiver<String>)> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["cases", "--worker"]).args(self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let (output, (sender, receiver)) = (BufReader::new(child.stdout.take().ok_or("no pipe")?), channel());
        let answers =
            output.lines().map_while(|line| line.ok()).filter_map(|line| Some(line.split_once(ANSWER)?.1.to_owned()));
        std::thread::spawn(move || answers.into_iter().try_for_each(|answer| sender.send(answer)));
        receiver.recv().map_err(|_| "the device cannot be opened")?;
        Ok((child, receiver))
    }

    /// Says why the case fails, if it does.
    pub fn run(&mut self, case: &Case) -> Result<Option<String>> {
        let (mut child, answers) = self.process.take().map_or_else(|| self.start(), Ok)?;
        writeln!(child.stdin.as_ref().ok_or("no pipe")?, "{case}")?;
        match answers.recv_timeout(PATIENCE) {
            Ok(answer) => {
                self.process = Some((child, answers));
                Ok(serde_json::from_str(&answer)?)
            }
            Err(RecvTimeoutError::Timeout) => Ok(child.kill().and(child.wait()).map(|_| Some("timed out".into()))?),
            Err(RecvTimeoutError::Disconnected) => Ok(Some(format!("crashed: {}", child.wait()?))),
        }
    }
}

/// Answers once when it is ready, then once for each case on the standard input.
pub fn serve(device: &str, flag: Option<&str>) -> Result {
    let mut device = devices::open(device, CHECKS)?;
    println!("{ANSWER}null");
    for line in std::io::stdin().lines() {
        let failure = attempt(&mut *device, &serde_json::from_str(&line?)?, flag).err().map(|error| error.to_string());
        if device.is_lost() {
            return Err(failure.unwrap_or_default().into());
        }
        println!("{ANSWER}{}", serde_json::to_string(&failure)?);
    }
    Ok(())
}

fn attempt(device: &mut dyn Device, case: &Case, flag: Option<&str>) -> Result {
    let mut flags = vec![text(case, "source")];
    flags.extend(list(case, "args").iter().filter_map(|argument| argument.as_str()).chain(flag));
    let build = Build::new(&flags, None, device)?;
    let mut arguments = build.arguments.clone();
    if matches!(device.target(), Target::Spirv | Target::OpenClSpirv | Target::Glsl) {
        bind::from_manifest(case, &mut arguments)?;
        dispatch(device, &build, triple(case, "dispatch"), &mut arguments)?;
        return compare::outputs(case, &mut arguments);
    }
    let mut vulkan = Build::new(&flags, None, &devices::reference(CHECKS))?.arguments;
    bind::from_manifest(case, &mut vulkan)?;
    bind::convert(&vulkan, &mut arguments)?;
    dispatch(device, &build, triple(case, "dispatch"), &mut arguments)?;
    bind::convert(&arguments, &mut vulkan)?;
    compare::outputs(case, &mut vulkan)
}
