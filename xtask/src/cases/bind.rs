//! Fills in a case's resources. The manifest's bytes are in Vulkan's layout.

use super::{Case, count, list, text, triple};
use crate::Result;
use crate::devices::message;
use argotc_ir::{Dim, Scalar};
use argotc_run::{Arguments, Leaf, Link, Place, ResourceKind, Sampler, TexelFormat, Texture, Typed};
use serde_json::Value;

fn hexadecimal(digits: &str) -> Result<Vec<u8>> {
    (0..digits.len()).step_by(2).map(|at| Ok(u8::from_str_radix(&digits[at..at + 2], 16)?)).collect()
}

fn contents(resource: &Value) -> Result<Vec<u8>> {
    let (data, fill) = (hexadecimal(text(resource, "data"))?, hexadecimal(text(resource, "fill"))?);
    Ok(data
        .into_iter()
        .chain(fill.into_iter().cycle())
        .chain(std::iter::repeat(0))
        .take(count(resource, "size"))
        .collect())
}

/// Reads a name such as `rgba_unorm8` or `d_f32`.
fn texel_format(name: &str) -> Option<TexelFormat> {
    let (channels, kind) = name.split_once('_')?;
    let scalar = Scalar::from_name(&kind.replace("unorm", "u").replace("snorm", "i"))?;
    Some(TexelFormat {
        channels: channels.len() as u8,
        scalar,
        normalized: kind.contains("norm"),
        depth: channels == "d",
    })
}

fn texture(resource: &Value, declared: Texture) -> Result<Texture> {
    let described = &resource["texture"];
    let name = described["format"].as_str().unwrap_or(text(resource, "format"));
    let format = texel_format(name).ok_or(format!("unknown format `{name}`"))?;
    if described.is_null() {
        return Ok(Texture { format, extent: [(count(resource, "size") / format.size()) as u32, 1, 1], ..declared });
    }
    let shape = text(described, "shape");
    let dim = Dim::from_name(shape.trim_end_matches("_array")).ok_or(format!("unknown shape `{shape}`"))?;
    let (levels, layers) = (count(described, "mips") as u32, count(described, "layers") as u32);
    Ok(Texture {
        dim,
        arrayed: shape.ends_with("_array"),
        extent: triple(described, "extent"),
        levels,
        layers,
        format,
        ..declared
    })
}

/// The resources that stand for one in the manifest: by its name, or else by its descriptor, as in a heap.
pub fn locate(resource: &Value, arguments: &mut Arguments) -> Result<Vec<usize>> {
    let kind = ResourceKind::from_name(text(resource, "kind")).ok_or("unknown kind of resource")?;
    let name = text(resource, "name");
    match arguments.find(name) {
        Ok(found) if found.is_whole() && arguments.resources[found.resource].kind == kind => Ok(vec![found.resource]),
        _ if kind == ResourceKind::DeviceMemory => Ok(vec![arguments.add_memory(name)]),
        _ if kind == ResourceKind::PushConstants => {
            Ok((0..arguments.resources.len()).filter(|&index| arguments.resources[index].kind == kind).collect())
        }
        _ => {
            let [set, binding, element] = ["set", "binding", "element"].map(|key| count(resource, key) as u32);
            message(arguments.at_descriptor(kind, set, binding, element))
        }
    }
}

pub fn from_manifest(case: &Case, arguments: &mut Arguments) -> Result {
    let mut located = Vec::new();
    for described in list(case, "resources") {
        let indices = locate(described, arguments)?;
        for &index in &indices {
            let resource = &mut arguments.resources[index];
            if let Some(declared) = resource.texture {
                message(resource.set_texture(texture(described, declared)?))?;
            }
            let sampler = &described["sampler"];
            resource.sampler =
                Sampler { linear: text(sampler, "filter") == "linear", compare: sampler["compare"] == true };
            resource.bytes = contents(described)?;
        }
        located.push((described, indices));
    }
    // A pointer that the manifest does not set stays as its bytes say.
    arguments.links.clear();
    for (described, owners) in &located {
        for pointer in list(described, "pointers") {
            let targets = located.iter().find(|(other, _)| other["name"] == pointer["to"]).map(|found| &found.1);
            let &target = targets.and_then(|targets| targets.first()).ok_or("a pointer leads to nothing")?;
            arguments.resources[target].is_used = true;
            arguments.links.extend(owners.iter().map(|&owner| Link {
                owner,
                offset: count(pointer, "offset"),
                target,
            }));
        }
    }
    Ok(())
}

fn data_leaves(arguments: &Arguments, resource: usize) -> Vec<Leaf> {
    arguments.leaves(&arguments.whole(resource)).into_iter().filter(|leaf| leaf.reference.is_none()).collect()
}

/// Copies every resource to the one of the same name, scalar by scalar, as two targets may lay them out differently.
pub fn convert(from: &Arguments, to: &mut Arguments) -> Result {
    for (index, source) in from.resources.iter().enumerate() {
        let Some(whole) = to.find(&source.name).ok().filter(|found| found.is_whole()) else { continue };
        let target = &mut to.resources[whole.resource];
        target.sampler = source.sampler;
        if let Some(texture) = source.texture {
            // A CUDA surface is raw bytes, so it must have the format that the source declares.
            let is_raw =
                [source, &*target].iter().any(|it| it.kind == ResourceKind::StorageImage && it.place == Place::Unbound);
            let format = target.texture.filter(|_| is_raw).map_or(texture.format, |own| own.format);
            message(target.set_texture(argotc_run::Texture { format, ..texture }))?;
            let texels = source.bytes.chunks(texture.format.size()).zip(target.bytes.chunks_mut(format.size()));
            for (read, written) in texels {
                let channels = read
                    .chunks(texture.format.scalar.bytes() as usize)
                    .zip(written.chunks_mut(format.scalar.bytes() as usize));
                for (read, written) in channels {
                    match format.encode(texture.format.decode(Typed::read(texture.format.scalar, read))) {
                        Some(channel) if format != texture.format => channel.write(written),
                        _ => written.iter_mut().zip(read).for_each(|(byte, &old)| *byte = old),
                    }
                }
            }
            continue;
        }
        let is_pointed_to = matches!(target.place, Place::Unbound) && target.kind == ResourceKind::DeviceMemory;
        target.is_used |= is_pointed_to && source.is_used;
        if let Some(count) =
            from.element_count(&from.whole(index)).filter(|&count| to.element_count(&whole) != Some(count))
        {
            message(to.set_element_count(&whole, count))?;
        }
        for (read, written) in data_leaves(from, index).iter().zip(data_leaves(to, whole.resource)) {
            Typed::read(read.scalar, &source.bytes[read.range()])
                .write(&mut to.resources[whole.resource].bytes[written.range()]);
        }
    }
    from.links.iter().for_each(|link| _ = convert_address(from, link, to));
    Ok(())
}

/// Memory that the kernel knows only by an integer has no parameter in `to`, so it is added.
fn convert_address(from: &Arguments, link: &Link, to: &mut Arguments) -> Option<()> {
    let position = data_leaves(from, link.owner).iter().position(|leaf| leaf.offset == link.offset)?;
    let owner = to.find(&from.resources[link.owner].name).ok()?.resource;
    let (offset, memory) = (data_leaves(to, owner).get(position)?.offset, &from.resources[link.target]);
    let known = to.resources.iter().position(|resource| resource.name == memory.name);
    let target = known.unwrap_or_else(|| to.add_memory(&memory.name));
    to.resources[target].bytes.clone_from(&memory.bytes);
    to.links.push(Link { owner, offset, target });
    Some(())
}
