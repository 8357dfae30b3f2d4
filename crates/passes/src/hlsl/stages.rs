//! Brings into the entry points what HLSL reaches only through their parameters, and replaces the ops that it lacks.
//!
//! Afterwards `kill` is `discard` and a return, a return follows `emit_mesh_tasks`, and a subpass input is read at
//! the fragment's position.

use crate::{Context, Pass};
use argotc_base::{Diagnostic, Stage};
use argotc_ir::{
    Builtin, Control, Data, Dim, FunctionFlags, Global, Image, Module, Op, Pipeline, Rewriter, Scalar, Space, Type,
    Value,
};

/// Goes before [`OPTIMIZE`](crate::OPTIMIZE), which does the inlining.
pub const INLINE_STAGE_OPS: Pass = Pass { name: "inline-stage-ops", run: inline };
pub const STAGE_OPS: Pass = Pass { name: "stage-ops", run };

fn inline(module: &mut Module, _: &mut Context) -> Result<(), Diagnostic> {
    use Pipeline::*;
    let has_stage = |stage| module.entry_points.iter().any(|entry| entry.stage == stage);
    let (has_hull, has_mesh) = (has_stage(Stage::Hull), has_stage(Stage::Mesh));
    let is_parameter = |global: &Global| match global.space {
        Space::IncomingRayPayload | Space::IncomingCallableData | Space::HitAttribute | Space::TaskPayload => true,
        space => space == Space::Output && has_mesh,
    };
    let parameters: Vec<bool> = module.globals.values().iter().map(is_parameter).collect();
    let has_parameters = parameters.contains(&true);
    let interpolation = [InterpolateAtCentroid, InterpolateAtSample, InterpolateAtOffset];
    let ops = [Kill, EmitMeshTasks, SetMeshOutputs, EmitVertex, EndPrimitive].into_iter().chain(interpolation);
    let mut is_inlined = vec![false; module.functions.len()];
    for id in module.live_functions() {
        let function = &module.functions[id];
        let names_parameter = |operand: &Value| operand.as_global().is_some_and(|global| parameters[global.0 as usize]);
        if has_hull
            || ops.clone().any(|op| function.ops().contains(op))
            || (has_parameters && function.ids().any(|id| function.operands(id).iter().any(names_parameter)))
            || function.callees().any(|callee| is_inlined[callee.0 as usize])
        {
            is_inlined[id.0 as usize] = true;
            module.functions[id].flags = FunctionFlags::FORCE_INLINE;
        }
    }
    Ok(())
}

fn is_subpass(ty: &Type) -> bool {
    matches!(ty, Type::Image(image) if image.dim == Dim::Subpass)
}

fn run(module: &mut Module, _: &mut Context) -> Result<(), Diagnostic> {
    let has_subpass = module.types.items().values().iter().any(is_subpass);
    for id in module.live_functions() {
        let ops = module.functions[id].ops();
        if !has_subpass && !ops.contains(Pipeline::Kill) && !ops.contains(Pipeline::EmitMeshTasks) {
            continue;
        }
        Rewriter::run(module, id, &mut |rewriter, inst| {
            match rewriter.old[inst].op {
                Op::Pipeline(Pipeline::Kill) => rewriter.effect(Pipeline::Discard, &[]),
                Op::Pipeline(Pipeline::EmitMeshTasks) => _ = rewriter.copy(inst),
                Op::Image(Image::Load) if is_subpass(&rewriter.module[rewriter.type_of(rewriter.operand(inst, 0))]) => {
                    let mut operands = rewriter.operands(inst);
                    operands[1] = pixel(rewriter);
                    return Some(rewriter.copy_with(inst, &operands));
                }
                _ => return None,
            }
            rewriter.effect(Control::Return, &[]);
            Some(Value::NONE)
        });
    }
    Ok(())
}

fn pixel(rewriter: &mut Rewriter) -> Value {
    let (span, builtin) = (rewriter.span, Some(Builtin::FragCoord));
    let module = &mut *rewriter.module;
    let [pair, position] = [2, 4].map(|count| module.vector_type(Scalar::F32, count));
    let found = module.globals.iter().find(|(_, global)| global.builtin == builtin).map(|(id, _)| id);
    let global = found.unwrap_or_else(|| {
        let name = module.names.intern(Builtin::FragCoord.name());
        module.add_global(Global { builtin, ..Global::new(name, Space::Input, position, span) })
    });
    let position = rewriter.load(global.into());
    let pixel = rewriter.emit(Data::Shuffle, pair, &[position, position, Value::index(0), Value::index(1)]);
    rewriter.convert(pixel, Scalar::I32)
}
