//! The names that describe a device.

/// `cuda_sm_8_9` is `cuda_sm` with the numbers 8 and 9. Most names have no numbers.
pub fn split_version(name: &str) -> (&str, Vec<u32>) {
    let (mut family, mut numbers) = (name, Vec::new());
    while let Some((rest, digits)) = family.rsplit_once('_')
        && let (true, Ok(number)) = (digits.bytes().all(|byte| byte.is_ascii_digit()), digits.parse())
    {
        family = rest;
        numbers.push(number);
    }
    numbers.reverse();
    (family, numbers)
}

/// Whether a device that has `offered` meets the requirement `needed`: it is the same, or a later version of it.
pub fn provides(offered: &str, needed: &str) -> bool {
    let ((family, version), (needed_family, needed_version)) = (split_version(offered), split_version(needed));
    family == needed_family && version.len() == needed_version.len() && version >= needed_version
}

/// Describes this process's CPU, for choosing among shared libraries.
pub fn this_cpu() -> Vec<&'static str> {
    let tiers = ["avx2", "avx512"].into_iter().zip(x86_levels());
    let tiers = tiers.take_while(|&(_, is_there)| is_there).map(|(name, _)| name);
    ["sharedlib", std::env::consts::OS, std::env::consts::ARCH]
        .into_iter()
        .chain(tiers)
        .chain(cfg!(target_arch = "aarch64").then_some("neon"))
        .collect()
}

/// Levels 3 and 4 of x86-64.
#[cfg(target_arch = "x86_64")]
fn x86_levels() -> [bool; 2] {
    macro_rules! all {
        ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
    }
    [
        all!("avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe" "popcnt"),
        all!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"),
    ]
}

#[cfg(not(target_arch = "x86_64"))]
fn x86_levels() -> [bool; 2] {
    [false; 2]
}

#[cfg(test)]
mod tests {
    use super::provides;

    #[test]
    fn a_later_version_provides_an_earlier_one_of_its_own_family() {
        for (offered, needed) in [("sm_6_10", "sm_6_9"), ("cuda_sm_12_0", "cuda_sm_8_9"), ("GLSL_460", "GLSL_450")] {
            assert!(provides(offered, needed) && provides(needed, needed) && !provides(needed, offered));
        }
        for (offered, needed) in [("spirv_1_6", "spirv"), ("cuda_sm_9_0", "sm_6_0"), ("cubin9_0", "cubin8_0")] {
            assert!(!provides(offered, needed) && !provides(needed, offered));
        }
    }
}
