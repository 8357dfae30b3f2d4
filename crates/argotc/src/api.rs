//! The library's interface.

use crate::compilation::{Compilation, Failed};
use crate::settings::{Input, Settings};
use crate::{Diagnostic, Error, Format, flags, guard};
use argotc_syntax::{Disk, FileSystem};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

struct Resolver<F>(F);

impl<F: Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync> FileSystem for Resolver<F> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0(path)
    }
}

/// How a [`Module`] is loaded.
#[derive(Clone, Default)]
pub struct Options {
    args: Vec<OsString>,
    files: Option<Arc<dyn FileSystem>>,
}

impl Options {
    /// The command line's defaults.
    pub fn new() -> Options {
        Options::default()
    }

    /// Defines a macro, as `-D` does.
    pub fn define(self, name: &str, value: &str) -> Options {
        self.flags(["-D", &format!("{name}={value}")])
    }

    /// Adds a folder for `#include` and `import`, as `-I` does.
    pub fn include_dir(self, folder: impl AsRef<Path>) -> Options {
        self.flags([Path::new("-I"), folder.as_ref()])
    }

    /// Adds flags of the command line. They hold for every compilation of the module, and are checked on loading.
    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Options {
        self.args.extend(flags.into_iter().map(Into::into));
        self
    }

    /// Reads all files through `read` and none from disk. It is given each path that a name might mean, until it
    /// returns something other than an error of kind [`io::ErrorKind::NotFound`].
    pub fn resolver(mut self, read: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Options {
        self.files = Some(Arc::new(Resolver(read)));
        self
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Options").field("flags", &self.args).finish_non_exhaustive()
    }
}

/// What to make of a [`Module`].
#[derive(Clone, Debug)]
pub struct Request {
    args: Vec<OsString>,
}

impl Request {
    /// All marked entry points, in this format.
    pub fn new(format: Format) -> Request {
        Request { args: vec!["-target".into(), format.name().into()] }
    }

    /// Compiles only the entry points that are named, as `-entry` does.
    pub fn entry_point(self, name: &str) -> Request {
        self.flags(["-entry", name])
    }

    /// Adds flags of the command line, such as `-stage`, `-specialize` or `-profile`. Those that change how source is
    /// read, such as `-D`, belong in [`Options`].
    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Request {
        self.args.extend(flags.into_iter().map(Into::into));
        self
    }
}

/// A checked program with all that it imports. It never changes, so threads can share it.
pub struct Module {
    compilation: Compilation,
    args: Vec<OsString>,
    settings: Settings,
    warnings: Vec<Diagnostic>,
}

/// Reads flags that name no file and ask for no other mode.
fn read_flags(args: Vec<OsString>) -> Result<Settings, Error> {
    let settings = flags::parse(args).map_err(Error::usage)?;
    let has_files = !settings.inputs.is_empty() || !settings.outputs.is_empty();
    if has_files || settings.depfile.is_some() || settings.reflection.is_some() || settings.mode != Default::default() {
        return Err(Error::usage("flags that name files or choose a mode are for the command line only".into()));
    }
    Ok(settings)
}

/// The result of a step and its warnings, or its errors.
fn outcome<T>(result: Result<T, Failed>, compilation: &mut Compilation) -> Result<(T, Vec<Diagnostic>), Error> {
    let reported = compilation.take_diagnostics();
    let diagnostics = reported.iter().map(|it| Diagnostic::new(it, compilation.sources())).collect();
    match result {
        Ok(value) => Ok((value, diagnostics)),
        Err(Failed) => Err(Error { diagnostics }),
    }
}

impl Module {
    /// Loads a source, SPIR-V or IR file. The extension says which it is.
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Module, Error> {
        Module::new(path.as_ref(), None, options)
    }

    /// The same for a file's contents. `path` names it in messages, and its folder is searched for imports.
    pub fn from_source(path: impl AsRef<Path>, contents: impl AsRef<[u8]>, options: &Options) -> Result<Module, Error> {
        Module::new(path.as_ref(), Some(contents.as_ref()), options)
    }

    fn new(path: &Path, contents: Option<&[u8]>, options: &Options) -> Result<Module, Error> {
        let mut settings = read_flags(options.args.clone())?;
        settings.inputs.push(Input { path: path.into(), dialect: settings.dialect, contents: contents.map(Arc::from) });
        let load = || {
            let mut compilation = Compilation::new(&settings);
            let result = compilation.load(&settings, options.files.as_deref().unwrap_or(&Disk));
            outcome(result, &mut compilation).map(|((), warnings)| (compilation, warnings))
        };
        // Reading SPIR-V's words does not recurse, and takes less time than mapping a stack.
        let is_binary = path.extension().is_some_and(|extension| extension == "spv");
        let loaded = if is_binary { guard::on_this_stack(load) } else { guard::on_large_stack(load) };
        let (compilation, warnings) = loaded.map_err(Error::internal)??;
        Ok(Module { compilation, args: options.args.clone(), settings, warnings })
    }

    /// The warnings from loading.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The files that were read, for deciding when to load again.
    pub fn dependencies(&self) -> &[PathBuf] {
        self.compilation.dependencies()
    }

    /// Generates code.
    pub fn compile(&self, request: &Request) -> Result<Output, Error> {
        let settings = read_flags([&self.args[..], &request.args].concat())?;
        let ([target], true) = (&settings.targets[..], settings.check == self.settings.check) else {
            return Err(Error::usage("a request has one target, and no flag that changes how source is read".into()));
        };
        let compile = || {
            let mut compilation = self.compilation.clone();
            compilation.warnings = settings.warnings.clone();
            let result = compilation.compile(&settings.code, target, &settings.entries);
            outcome(result, &mut compilation).map(|outcome| (outcome, compilation))
        };
        let ((product, warnings), compilation) = guard::on_large_stack(compile).map_err(Error::internal)??;
        Ok(Output { product, warnings, unreflected: compilation.is_spirv().then(|| Box::new((compilation, settings))) })
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Module").field("path", &self.settings.inputs[0].path).finish_non_exhaustive()
    }
}

/// Generated code.
pub struct Output {
    product: crate::compilation::Product,
    /// Describing SPIR-V input costs a good part of translating it, so that waits until it is asked for.
    unreflected: Option<Box<(Compilation, Settings)>>,
    warnings: Vec<Diagnostic>,
}

impl Output {
    /// What the command line would write. A text format is UTF-8.
    pub fn bytes(&self) -> &[u8] {
        &self.product.code
    }

    /// The parameters' layout, as `-reflection-json` writes it. The IR's text form has none.
    pub fn reflection_json(&self) -> Option<String> {
        let Some((compilation, settings)) = self.unreflected.as_deref() else {
            return self.product.reflection.as_ref().map(|reflection| reflection.to_json());
        };
        let reflect = || compilation.clone().reflect(&settings.code, settings.targets.first(), &settings.entries);
        guard::on_large_stack(|| Some(reflect().ok()??.to_json())).ok()?
    }

    /// The warnings from generating code.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Output").field("length", &self.product.code.len()).finish_non_exhaustive()
    }
}
