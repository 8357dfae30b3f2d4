//! Work in a process of its own, so that a driver that crashes or hangs costs only one job.

use crate::Result;
use serde_json::Value;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

/// Marks an answer among whatever else a driver prints.
const ANSWER: &str = "answer: ";

/// Runs `command` again with `--worker`, upon which it must call [`serve`].
pub struct Worker<'a> {
    command: &'a str,
    arguments: &'a [String],
    process: Option<(Child, Receiver<String>)>,
}

impl<'a> Worker<'a> {
    pub fn new(command: &'a str, arguments: &'a [String]) -> Worker<'a> {
        Worker { command, arguments, process: None }
    }

    fn start(&self) -> Result<(Child, Receiver<String>)> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args([self.command, "--worker"]).args(self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let (output, (sender, receiver)) = (BufReader::new(child.stdout.take().ok_or("no pipe")?), channel());
        let answers =
            output.lines().map_while(|line| line.ok()).filter_map(|line| Some(line.split_once(ANSWER)?.1.to_owned()));
        std::thread::spawn(move || answers.into_iter().try_for_each(|answer| sender.send(answer)));
        receiver.recv().map_err(|_| "the device cannot be opened")?;
        Ok((child, receiver))
    }

    /// Says why the job fails, if it does.
    pub fn run(&mut self, job: &Value) -> Result<Option<String>> {
        let (mut child, answers) = self.process.take().map_or_else(|| self.start(), Ok)?;
        writeln!(child.stdin.as_ref().ok_or("no pipe")?, "{job}")?;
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

/// Answers once when it is ready, then once for each job on the standard input. An error of `work` ends the process.
pub fn serve(mut work: impl FnMut(&Value) -> Result<Option<String>>) -> Result {
    println!("{ANSWER}null");
    for line in std::io::stdin().lines() {
        println!("{ANSWER}{}", serde_json::to_string(&work(&serde_json::from_str(&line?)?)?)?);
    }
    Ok(())
}
