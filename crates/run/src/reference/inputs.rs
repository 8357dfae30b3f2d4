//! Which thread each lane is, and the built-in inputs that follow from that.

use crate::{Arguments, Kernel, Result, error};
use argotc_ir::{Builtin, Mode};

const MAX_THREADS: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Grid {
    groups: [u32; 3],
    size: [u32; 3],
    /// The threads of a workgroup.
    pub lanes: usize,
    pub subgroup_size: usize,
    /// Four lanes in a row are a square of threads.
    square_quads: bool,
    pub has_derivatives: bool,
}

impl Grid {
    pub fn new(kernel: &Kernel, groups: [u32; 3], subgroup_size: u32, arguments: &Arguments) -> Result<Grid> {
        let size = kernel.workgroup_size(arguments)?;
        let lanes = size.iter().fold(1u64, |lanes, &extent| lanes.saturating_mul(extent.into()));
        if !(1..=MAX_THREADS).contains(&lanes) {
            return error(format!("a workgroup has from 1 to {MAX_THREADS} threads, not {lanes}"));
        }
        let asks = |mode| kernel.entry.mode(mode).is_some();
        let square_quads = !asks(Mode::DerivativeGroupLinear)
            && (asks(Mode::DerivativeGroupQuads) || uses_derivatives(kernel))
            && size[0] % 2 == 0
            && size[1] % 2 == 0;
        let has_derivatives = lanes % 4 == 0;
        Ok(Grid {
            groups,
            size,
            lanes: lanes as usize,
            subgroup_size: subgroup_size as usize,
            square_quads,
            has_derivatives,
        })
    }

    pub fn local_id(&self, lane: usize) -> [u32; 3] {
        let (lane, [width, height, _]) = (lane as u32, self.size);
        let (within, z) = (lane % (width * height), lane / (width * height));
        match (self.square_quads, within / 4) {
            (true, quad) => [quad % (width / 2) * 2 + (within & 1), quad / (width / 2) * 2 + (within >> 1 & 1), z],
            _ => [within % width, within / width, z],
        }
    }

    pub fn global_id(&self, group: [u32; 3], lane: usize) -> [u32; 3] {
        let local = self.local_id(lane);
        std::array::from_fn(|axis| group[axis].wrapping_mul(self.size[axis]).wrapping_add(local[axis]))
    }

    /// `None` for what a compute shader does not have.
    pub fn builtin(&self, builtin: Builtin, group: [u32; 3], lane: usize) -> Option<[u32; 4]> {
        let vector = |[x, y, z]: [u32; 3]| [x, y, z, 0];
        let scalar = |value: usize| [value as u32, 0, 0, 0];
        let own = 1u128 << (lane % self.subgroup_size);
        let mask = |bits: u128| {
            let present = bits & u128::MAX >> (128 - self.subgroup_size);
            std::array::from_fn(|word| (present >> (32 * word)) as u32)
        };
        Some(match builtin {
            Builtin::NumWorkgroups => vector(self.groups),
            Builtin::WorkgroupId => vector(group),
            Builtin::LocalInvocationId => vector(self.local_id(lane)),
            Builtin::GlobalInvocationId => vector(self.global_id(group, lane)),
            Builtin::LocalInvocationIndex => {
                let [x, y, z] = self.local_id(lane);
                [(z * self.size[1] + y) * self.size[0] + x, 0, 0, 0]
            }
            Builtin::SubgroupSize => scalar(self.subgroup_size),
            Builtin::NumSubgroups => scalar(self.lanes.div_ceil(self.subgroup_size)),
            Builtin::SubgroupId => scalar(lane / self.subgroup_size),
            Builtin::SubgroupLocalInvocationId => scalar(lane % self.subgroup_size),
            Builtin::SubgroupEqMask => mask(own),
            Builtin::SubgroupGeMask => mask(!(own - 1)),
            Builtin::SubgroupGtMask => mask(!(own - 1) & !own),
            Builtin::SubgroupLeMask => mask(own | (own - 1)),
            Builtin::SubgroupLtMask => mask(own - 1),
            Builtin::DeviceIndex => scalar(0),
            _ => return None,
        })
    }
}

fn uses_derivatives(kernel: &Kernel) -> bool {
    let functions = kernel.module.callees_first([kernel.entry.function]);
    functions.iter().any(|&id| kernel.module.functions[id].ops().contains_family(argotc_ir::Family::Derivative))
}
