//! Finds two accesses to one place by different threads, of which one writes, with no barrier between them.

use super::inputs::Grid;
use super::machine::{Fault, Machine};
use crate::Result;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Access {
    #[default]
    Plain,
    /// Atomic, coherent or volatile. Two of these never race.
    Atomic,
}

#[derive(Clone, Copy, Default)]
struct Event {
    /// 0 if there was no access.
    time: u32,
    /// Counts the workgroups that have started.
    group: u32,
    step: u32,
    lane: u16,
    access: Access,
}

/// The last write to a granule, and two reads that no barrier has covered.
type Events = [Event; 3];
const PAGE: usize = 256;

#[derive(Default)]
pub(super) struct History(Vec<Option<Box<[Events; PAGE]>>>);

impl History {
    fn events(&mut self, granule: usize) -> &mut Events {
        if self.0.len() <= granule / PAGE {
            self.0.resize(granule / PAGE + 1, None);
        }
        &mut self.0[granule / PAGE].get_or_insert_with(|| Box::new([Events::default(); PAGE]))[granule % PAGE]
    }
}

/// Time advances at each barrier.
pub(super) struct Clocks {
    now: u32,
    groups: Vec<[u32; 3]>,
    workgroup_barrier: u32,
    subgroup_barriers: Vec<u32>,
    subgroup_size: usize,
}

impl Clocks {
    pub fn new(grid: &Grid) -> Clocks {
        let subgroup_barriers = vec![0; grid.lanes.div_ceil(grid.subgroup_size)];
        Clocks {
            now: 1,
            groups: Vec::new(),
            workgroup_barrier: 0,
            subgroup_barriers,
            subgroup_size: grid.subgroup_size,
        }
    }

    pub fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    pub fn start_workgroup(&mut self, group: [u32; 3]) {
        self.groups.push(group);
    }

    pub fn workgroup_barrier(&mut self) {
        self.workgroup_barrier = self.tick();
    }

    pub fn subgroup_barrier(&mut self, lanes: &[usize]) {
        let now = self.tick();
        lanes.iter().for_each(|lane| self.subgroup_barriers[lane / self.subgroup_size] = now);
    }

    fn precedes(&self, earlier: &Event, later: &Event) -> bool {
        let subgroup = |event: &Event| usize::from(event.lane) / self.subgroup_size;
        let after_barrier = earlier.time < self.workgroup_barrier
            || subgroup(earlier) == subgroup(later) && earlier.time < self.subgroup_barriers[subgroup(later)];
        earlier.time == 0 || earlier.group == later.group && (earlier.lane == later.lane || after_barrier)
    }
}

impl Machine<'_> {
    /// Notes a read, or a write of the given bits, and stops if it races.
    pub fn record(
        &mut self,
        index: usize,
        bytes: Range<usize>,
        lane: usize,
        access: Access,
        written: Option<u64>,
    ) -> Result {
        let (allocation, clocks) = (&mut self.memory[index], &self.clocks);
        if !allocation.can_race || !self.checks.races {
            return Ok(());
        }
        let group = clocks.groups.len() as u32 - 1;
        let event = Event { time: clocks.now, group, step: self.position as u32, lane: lane as u16, access };
        // Threads that all write the same value get that value on every device.
        let changes = written.is_some_and(|bits| allocation.bytes[bytes.clone()] != bits.to_le_bytes()[..bytes.len()]);
        for granule in bytes.start / self.program.granule..bytes.end.div_ceil(self.program.granule) {
            let events = allocation.history.events(granule);
            let rivals = match written {
                None => 0..1,
                Some(_) => usize::from(!changes)..3,
            };
            let races = |earlier: &Event| {
                !clocks.precedes(earlier, &event) && (earlier.access, access) != (Access::Atomic, Access::Atomic)
            };
            if let Some(rival) = rivals.into_iter().find(|&rival| races(&events[rival])) {
                let (earlier, place) = (events[rival], format!("byte {} of `{}`", bytes.start, allocation.name));
                return Err(self.race(lane, written.is_some(), earlier, rival == 0, &place));
            }
            let replaced = if written.is_some() { 0 } else { 2 - usize::from(clocks.precedes(&events[1], &event)) };
            events[replaced] = event;
        }
        Ok(())
    }

    fn race(
        &self,
        lane: usize,
        writes: bool,
        earlier: Event,
        wrote: bool,
        place: &str,
    ) -> Box<argotc_base::Diagnostic> {
        let message = format!("data race: {} {place}", if writes { "write to" } else { "read of" });
        let other = self.thread_name(self.clocks.groups[earlier.group as usize], earlier.lane.into());
        let note = format!("{other} {} it here, with no barrier between", if wrote { "writes" } else { "reads" });
        Box::new(
            self.fault(Fault::Race, lane, message).with_note_at(self.program.steps[earlier.step as usize].span, note),
        )
    }
}
