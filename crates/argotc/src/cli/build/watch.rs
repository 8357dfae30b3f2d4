//! `--watch`. It polls, which works alike on every system, on network drives, and for files that do not exist yet.

use super::Project;
use super::cache::Snapshot;
use super::plan::Plan;
use crate::cli::message::Message;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
/// A pause is this many times as long as the look before it, which bounds the load of a large project.
const IDLE_FACTOR: u32 = 20;
/// Some file systems keep times this coarsely, so a file so new may have changed again without showing it.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

/// What must stay the same for a plan to need no new build.
fn outline(plan: Result<Plan, Message>) -> Result<Vec<u128>, String> {
    plan.map(|plan| plan.units.iter().map(|unit| unit.key).collect()).map_err(|message| message.plain)
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    path.metadata().and_then(|metadata| Ok((metadata.len(), metadata.modified()?))).ok()
}

pub fn run(project: &mut Project) -> ! {
    loop {
        let built = outline(project.build().1);
        let probes = project.records.values().flat_map(|record| &record.probes);
        let paths: BTreeSet<&Path> = probes.map(|probe| &*probe.path).collect();
        let (mut stamps, mut pause) = (Vec::new(), SHORTEST_PAUSE);
        loop {
            std::thread::sleep(pause);
            let start = Instant::now();
            if outline(project.planner.plan()) != built {
                break;
            }
            // Times only say when to look. Contents decide, and are read after the times.
            let before = std::mem::replace(&mut stamps, paths.iter().map(|path| stamp(path)).collect());
            let is_recent = stamps.iter().flatten().any(|stamp| stamp.1.elapsed().is_ok_and(|age| age < CLOCK_GRAIN));
            pause = SHORTEST_PAUSE.max(start.elapsed() * IDLE_FACTOR).min(CLOCK_GRAIN / 2);
            let snapshot = Snapshot::new();
            if (is_recent || before != stamps) && !project.records.values().all(|record| snapshot.has_inputs_of(record))
            {
                break;
            }
        }
    }
}
