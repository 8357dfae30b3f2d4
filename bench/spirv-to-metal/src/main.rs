//! `spirv-to-metal FILE.spv...`: from bytes in memory to MSL in memory, through each library's public interface.

use std::hint::black_box;
use std::time::Instant;

const ROUNDS: usize = 7;

/// Gives the length of the MSL, or `None` if the module is refused.
type Translate = fn(&[u8]) -> Option<usize>;

fn argotc(bytes: &[u8]) -> Option<usize> {
    let module = argotc::Module::from_source("module.spv", bytes, &argotc::Options::new()).ok()?;
    Some(module.compile(&argotc::Request::new(argotc::Format::Metal)).ok()?.bytes().len())
}

fn naga(bytes: &[u8]) -> Option<usize> {
    use naga::{back::msl, valid};
    let module = naga::front::spv::parse_u8_slice(bytes, &Default::default()).ok()?;
    let info =
        valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all()).validate(&module).ok()?;
    let options = msl::Options { lang_version: (3, 1), ..Default::default() };
    Some(msl::write_string(&module, &info, &options, &Default::default()).ok()?.0.len())
}

fn spirv_cross(bytes: &[u8]) -> Option<usize> {
    use spirv_cross_sys::*;
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let succeeds = |result| (result == spvc_result::SPVC_SUCCESS).then_some(());
    let (mut context, mut module) = (std::ptr::null_mut(), std::ptr::null_mut());
    let (mut compiler, mut options) = (std::ptr::null_mut(), std::ptr::null_mut());
    let mut text = std::ptr::null();
    // SAFETY: each handle is used only after the call that makes it has succeeded, and the context, which owns them
    // all and the text, is destroyed last.
    unsafe {
        succeeds(spvc_context_create(&mut context))?;
        let mut translate = || {
            succeeds(spvc_context_parse_spirv(context, words.as_ptr().cast(), words.len(), &mut module))?;
            let (backend, mode) = (CompilerBackend::Msl, spvc_capture_mode::TakeOwnership);
            succeeds(spvc_context_create_compiler(context, backend, module, mode, &mut compiler))?;
            succeeds(spvc_compiler_create_compiler_options(compiler, &mut options))?;
            let version = spvc_compiler_option::SPVC_COMPILER_OPTION_MSL_VERSION;
            succeeds(spvc_compiler_options_set_uint(options, version, 30100))?;
            succeeds(spvc_compiler_install_compiler_options(compiler, options))?;
            succeeds(spvc_compiler_compile(compiler, &mut text))?;
            Some(std::ffi::CStr::from_ptr(text).count_bytes())
        };
        let length = translate();
        spvc_context_destroy(context);
        length
    }
}

/// The fastest of a few rounds, in milliseconds.
fn time(translate: Translate, bytes: &[u8]) -> Option<f64> {
    let round = |_| {
        let start = Instant::now();
        black_box(std::panic::catch_unwind(|| translate(black_box(bytes))).ok()??);
        Some(start.elapsed().as_secs_f64() * 1e3)
    };
    (0..ROUNDS).map(round).try_fold(f64::MAX, |best, time| Some(best.min(time?)))
}

fn main() -> std::io::Result<()> {
    std::panic::set_hook(Box::new(|_| {}));
    let modules = std::env::args_os().skip(1).map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
    let translators: [Translate; 3] = [argotc, spirv_cross, naga];
    let times: Vec<_> = modules.iter().map(|bytes| translators.map(|translate| time(translate, bytes))).collect();
    println!("argotc translates {} of {} modules", times.iter().filter(|row| row[0].is_some()).count(), modules.len());
    for (column, peer) in [(1, "SPIRV-Cross"), (2, "naga")] {
        let pairs: Vec<(f64, f64)> = times.iter().filter_map(|row| row[0].zip(row[column])).collect();
        let mean = |of: fn(&(f64, f64)) -> f64| pairs.iter().map(of).sum::<f64>() / pairs.len() as f64;
        let (ours, theirs) = (mean(|pair| pair.0), mean(|pair| pair.1));
        println!(
            "{peer} translates {}. On the {} that both do, it takes {theirs:.3} ms and argotc {ours:.3} ms: \
             {:.2} times as fast in total, {:.2} times by geometric mean",
            times.iter().filter(|row| row[column].is_some()).count(),
            pairs.len(),
            theirs / ours,
            mean(|pair| (pair.1 / pair.0).ln()).exp(),
        );
    }
    Ok(())
}
