//! Collects the capabilities and extensions that a module needs, and declares as few as will do.

use crate::binary::push_string;
use crate::grammar::{Category, Entry, Kind, bits, capability, kind, op};

pub(super) struct Requirements {
    /// The `N` of SPIR-V 1.`N`.
    minor: u8,
    capabilities: Vec<u32>,
    extensions: Vec<String>,
    /// Entries that several capabilities enable. The choice waits until the rest is known.
    choices: Vec<Entry>,
    /// Entries that several extensions enable.
    extended: Vec<Entry>,
    /// Greater than `minor` if that lacks something which no extension brings.
    needed_minor: u8,
    /// A bit for each opcode that is accounted for.
    opcodes: [u64; 128],
}

fn implied_by(capability: u32) -> &'static [u32] {
    kind::CAPABILITY.get(capability).map_or(&[], Entry::capabilities)
}

/// Orders alternatives: the core and Khronos first, then many vendors, then one, and OpenCL last.
fn rank(name: &str) -> u8 {
    match name {
        "Kernel" => 4,
        _ if name.contains("KHR") => 1,
        _ if name.contains("EXT") => 2,
        _ if ["NV", "AMD", "INTEL", "ARM", "QCOM", "GOOGLE"].iter().any(|vendor| name.contains(vendor)) => 3,
        _ => 0,
    }
}

/// The grammar does not record that some extensions build on a later version than 1.0.
fn oldest_version_for(extension: &str) -> u8 {
    match extension {
        "SPV_KHR_ray_tracing"
        | "SPV_EXT_mesh_shader"
        | "SPV_NV_shader_invocation_reorder"
        | "SPV_EXT_shader_invocation_reorder"
        | "SPV_KHR_workgroup_memory_explicit_layout" => 4,
        "SPV_KHR_vulkan_memory_model" | "SPV_KHR_cooperative_matrix" | "SPV_KHR_quad_control" => 3,
        _ => 0,
    }
}

impl Requirements {
    pub fn new(minor: u8) -> Requirements {
        let (capabilities, extensions, choices, extended) = Default::default();
        Requirements { minor, capabilities, extensions, choices, extended, needed_minor: minor, opcodes: [0; 128] }
    }

    pub fn needed_minor(&self) -> u8 {
        self.needed_minor
    }

    pub fn version_at_least(&mut self, minor: u8) {
        self.needed_minor = self.needed_minor.max(minor);
    }

    #[inline]
    pub fn opcode(&mut self, opcode: u32) {
        let (word, bit) = (&mut self.opcodes[opcode as usize / 64 % 128], 1 << (opcode % 64));
        if *word & bit == 0 {
            *word |= bit;
            self.uses(kind::OP, opcode);
        }
    }

    pub fn capability(&mut self, capability: u32) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
            if let Some(entry) = kind::CAPABILITY.get(capability) {
                self.version(entry);
                // What it implies may have an extension of its own.
                entry.capabilities().iter().for_each(|&implied| self.capability(implied));
            }
        }
    }

    pub fn has(&self, capability: u32) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn extension(&mut self, name: &str) {
        if !self.extensions.iter().any(|extension| extension == name) {
            self.extensions.push(name.into());
            self.version_at_least(oldest_version_for(name));
        }
    }

    /// Notes the use of an instruction, an enumerant or a mask.
    pub fn uses(&mut self, kind: Kind, value: u32) {
        if kind.category() == Category::BitEnum {
            bits(value).filter_map(|bit| kind.get(bit)).for_each(|entry| self.entry(entry));
        } else if let Some(entry) = kind.get(value) {
            self.entry(entry);
        }
    }

    fn entry(&mut self, entry: Entry) {
        match entry.capabilities() {
            [] => {}
            &[only] => self.capability(only),
            _ if self.choices.contains(&entry) => {}
            _ => self.choices.push(entry),
        }
        // A capability brings its own extension, which covers what it enables.
        let core_capability = |&capability: &u32| capability < capability::SUBGROUP_BALLOT_KHR;
        if entry.capabilities().iter().all(core_capability) {
            self.version(entry);
        }
    }

    fn version(&mut self, entry: Entry) {
        match (entry.core_since(), entry.extensions().next()) {
            (Some(since), _) if since <= self.minor => {}
            (_, Some(_)) if self.extended.contains(&entry) => {}
            (_, Some(_)) => self.extended.push(entry),
            (Some(since), None) => self.version_at_least(since),
            (None, None) => {}
        }
    }

    /// Appends the declarations.
    pub fn declare(&mut self, out: &mut Vec<u32>) {
        for entry in std::mem::take(&mut self.choices) {
            let options = entry.capabilities().iter().copied();
            if !options.clone().any(|option| self.has(option)) {
                let best = options.min_by_key(|&option| kind::CAPABILITY.get(option).map(|entry| rank(entry.name())));
                best.into_iter().for_each(|capability| self.capability(capability));
            }
        }
        for entry in std::mem::take(&mut self.extended) {
            if !entry.extensions().any(|option| self.extensions.iter().any(|declared| declared == option)) {
                entry.extensions().min_by_key(|name| rank(name)).into_iter().for_each(|name| self.extension(name));
            }
        }
        for &capability in &self.capabilities {
            let implied = self.capabilities.iter().any(|&other| implied_by(other).contains(&capability));
            if !implied || matches!(capability, capability::SHADER | capability::KERNEL) {
                out.extend([2 << 16 | op::CAPABILITY, capability]);
            }
        }
        for name in &self.extensions {
            out.push((name.len() as u32 / 4 + 2) << 16 | op::EXTENSION);
            push_string(out, name);
        }
    }
}
