//! SPIR-V as input.

use crate::Format;
use crate::settings::{CodeSettings, Entry};
use crate::spirv_validation::validate;
use argotc_base::Diagnostic;
use argotc_spirv::{Binary, Ids, ImportOptions, Imported};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

#[derive(Clone)]
pub struct SpirvInput {
    pub binary: Binary,
    /// `Spirv` or `SpirvAsm`.
    pub format: Format,
}

impl SpirvInput {
    /// The same module in the other of its two forms, if that is all that is asked for.
    pub fn converted(
        &self,
        code: &CodeSettings,
        format: Format,
        entries: &[Entry],
        reported: &mut Vec<Diagnostic>,
    ) -> Option<Result<Vec<u8>>> {
        let is_unchanged = entries.is_empty() && code.specializations.is_empty() && code.denormals.is_empty();
        let converted = match (self.format, format) {
            (Format::Spirv, Format::SpirvAsm) if is_unchanged => {
                argotc_spirv::disassemble(&self.binary, Ids::Numbers).map(Vec::from)
            }
            (Format::SpirvAsm, Format::Spirv) if is_unchanged => Ok(self.binary.to_bytes()),
            _ => return None,
        };
        Some(converted.and_then(|bytes| validate(&self.binary, code, reported).and(Ok(bytes))))
    }

    pub fn import(&self, code: &CodeSettings, format: Format) -> Result<Imported> {
        let for_spirv = matches!(format, Format::Spirv | Format::SpirvAsm | Format::Ir);
        argotc_spirv::import(&self.binary, ImportOptions { specializations: &code.specializations, for_spirv })
    }
}
