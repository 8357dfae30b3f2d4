//! `argot_options`, `argot_module`, and the reflection of compiled code.

use crate::code::{Code, Reflection};
use crate::foreign::{self, Out, Text, c_string, give, pointer};
use crate::messages::{Message, Messages, Report, reporting};
use argotc::{Diagnostic, Format, Options, Output, Request, Variable};
use std::ffi::{CString, OsString, c_char, c_void};
use std::path::Path;
use std::sync::OnceLock;

impl From<&[Diagnostic]> for Messages {
    fn from(diagnostics: &[Diagnostic]) -> Messages {
        let message = |it: &Diagnostic| Message {
            is_error: it.is_error(),
            code: it.code(),
            text: c_string(it.message()),
            location: it.location().map(|place| (c_string(&place.file), place.line, place.column)),
        };
        let text: String = diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect();
        Messages { list: diagnostics.iter().map(message).collect(), text: c_string(&text) }
    }
}

impl From<argotc::Error> for Messages {
    fn from(error: argotc::Error) -> Messages {
        error.diagnostics().into()
    }
}

fn c_path(path: &Path) -> Option<CString> {
    CString::new(path.as_os_str().as_encoded_bytes()).ok()
}

unsafe fn read_flags(flags: *const Text, count: usize) -> Result<Vec<OsString>, Messages> {
    let flags = unsafe { foreign::items(flags, count) }.ok_or_else(|| Messages::misuse("the flags are NULL"))?;
    flags.iter().map(|flag| flag.path("a flag")).collect()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn argot_options_new(flags: *const Text, flag_count: usize) -> Option<Box<Options>> {
    Some(Box::new(Options::new().flags(unsafe { read_flags(flags, flag_count) }.ok()?)))
}

#[unsafe(no_mangle)]
extern "C" fn argot_options_set_constant(options: Option<&mut Options>, name: Text, value: Text) -> bool {
    let (Some(options), Ok(name), Ok(value)) = (options, name.utf8("the name"), value.utf8("the value")) else {
        return false;
    };
    *options = std::mem::take(options).constant(name, value);
    true
}

type Resolver = unsafe extern "C" fn(*mut c_void, *const c_char, *mut c_void) -> bool;

#[unsafe(no_mangle)]
extern "C" fn argot_options_set_resolver(
    options: Option<&mut Options>,
    resolver: Option<Resolver>,
    user: *mut c_void,
) -> bool {
    let (Some(options), Some(resolver), user) = (options, resolver, user.expose_provenance()) else { return false };
    *options = std::mem::take(options).resolver(move |path| {
        let (mut file, user) = (Vec::<u8>::new(), std::ptr::with_exposed_provenance_mut(user));
        let exists = c_path(path).is_some_and(|path| unsafe { resolver(user, path.as_ptr(), (&raw mut file).cast()) });
        if exists { Ok(file) } else { Err(std::io::ErrorKind::NotFound.into()) }
    });
    true
}

#[unsafe(no_mangle)]
unsafe extern "C" fn argot_file_write(file: Option<&mut Vec<u8>>, bytes: *const c_void, size: usize) {
    if let Some((file, bytes)) = file.zip(unsafe { foreign::bytes(bytes, size) }) {
        file.extend_from_slice(bytes);
    }
}

#[unsafe(no_mangle)]
extern "C" fn argot_options_free(_: Option<Box<Options>>) {}

struct Module {
    inner: argotc::Module,
    dependencies: Vec<CString>,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn argot_module_load(
    path: Text,
    contents: *const c_void,
    size: usize,
    options: Option<&Options>,
    messages: Report,
) -> Option<Box<Module>> {
    reporting(messages, |warnings| {
        let (path, defaults) = (path.path("the path")?, Options::new());
        let inner = match unsafe { foreign::bytes(contents, size) }.filter(|_| !contents.is_null()) {
            Some(contents) => argotc::Module::from_source(path, contents, options.unwrap_or(&defaults))?,
            None => argotc::Module::load(path, options.unwrap_or(&defaults))?,
        };
        *warnings = inner.warnings().into();
        Ok(Box::new(Module { dependencies: inner.dependencies().iter().filter_map(|it| c_path(it)).collect(), inner }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn argot_module_dependency(module: Option<&Module>, index: usize) -> *const c_char {
    pointer(module.and_then(|module| module.dependencies.get(index)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn argot_module_compile(
    module: Option<&Module>,
    format: Text,
    flags: *const Text,
    flag_count: usize,
    messages: Report,
) -> Option<Box<Code>> {
    reporting(messages, |warnings| {
        let (module, name) =
            (module.ok_or_else(|| Messages::misuse("the module is NULL"))?, format.utf8("the format")?);
        let format =
            Format::from_name(name).ok_or_else(|| Messages::misuse(&format!("there is no format `{name}`")))?;
        let output = module.inner.compile(&Request::new(format).flags(unsafe { read_flags(flags, flag_count) }?))?;
        *warnings = output.warnings().into();
        let mut code = Code::new(output.bytes(), Reflection::Json(CString::default()));
        code.reflection =
            Reflection::Compiled(Box::new(Compiled { output, described: OnceLock::new(), json: OnceLock::new() }));
        Ok(code)
    })
}

#[unsafe(no_mangle)]
extern "C" fn argot_module_free(_: Option<Box<Module>>) {}

/// Reflection costs nothing until it is asked for.
pub struct Compiled {
    output: Output,
    described: OnceLock<Option<Described>>,
    json: OnceLock<Option<CString>>,
}

struct Described {
    reflection: argotc::Reflection,
    parameters: Vec<CString>,
    /// The name, the stage and the size of a thread group.
    entry_points: Vec<(CString, CString, [u32; 3])>,
}

impl Compiled {
    pub fn json(&self) -> Option<&CString> {
        self.json.get_or_init(|| self.output.reflection_json().map(|json| c_string(&json))).as_ref()
    }
}

fn described(code: Option<&Code>) -> Option<&Described> {
    let Reflection::Compiled(compiled) = &code?.reflection else { return None };
    let describe = |reflection: argotc::Reflection| {
        let entry = |it: argotc::EntryPoint| {
            (c_string(it.name()), c_string(it.stage().name()), it.thread_group_size().unwrap_or_default())
        };
        let parameters = reflection.parameters().map(|parameter| c_string(parameter.name())).collect();
        Described { parameters, entry_points: reflection.entry_points().map(entry).collect(), reflection }
    };
    compiled.described.get_or_init(|| compiled.output.reflection().map(describe)).as_ref()
}

fn find(code: Option<&Code>, path: Text) -> Option<Variable<'_>> {
    described(code)?.reflection.find(path.utf8("the path").ok()?)
}

#[unsafe(no_mangle)]
extern "C" fn argot_code_parameter(code: Option<&Code>, index: usize) -> *const c_char {
    pointer(described(code).and_then(|described| described.parameters.get(index)))
}

#[unsafe(no_mangle)]
extern "C" fn argot_code_entry_point(
    code: Option<&Code>,
    index: usize,
    stage: Out<*const c_char>,
    group_size: Out<[u32; 3]>,
) -> *const c_char {
    let entry = described(code).and_then(|described| described.entry_points.get(index));
    give(stage, pointer(entry.map(|entry| &entry.1)));
    give(group_size, entry.map_or([0; 3], |entry| entry.2));
    pointer(entry.map(|entry| &entry.0))
}

#[unsafe(no_mangle)]
extern "C" fn argot_code_binding(code: Option<&Code>, path: Text, space: Out<u32>, index: Out<u32>) -> bool {
    let binding = find(code, path).and_then(|variable| variable.bindings().first().copied());
    // A parameter block without data of its own is a whole space.
    let place =
        binding.map(|it| if it.kind == argotc::BindingKind::Space { (it.index, 0) } else { (it.space, it.index) });
    give(space, place.unwrap_or_default().0);
    give(index, place.unwrap_or_default().1);
    place.is_some()
}

#[unsafe(no_mangle)]
extern "C" fn argot_code_offset(code: Option<&Code>, path: Text, offset: Out<u32>, size: Out<u32>) -> bool {
    let place = find(code, path).and_then(|variable| Some((variable.offset()?, variable.size())));
    give(offset, place.unwrap_or_default().0);
    give(size, place.unwrap_or_default().1);
    place.is_some()
}
