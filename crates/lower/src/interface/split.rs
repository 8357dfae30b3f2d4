//! Places whose parts are kept in several globals.
//!
//! A struct that holds resources keeps its data in a buffer and each resource in a global of its own. A struct that
//! passes between stages has a global for each field. In an array of either, every global becomes an array, so an
//! index is kept until a field has been chosen.

use crate::{Lowerer, Place};
use argotc_base::{Code, Scalar};
use argotc_ir::{Arith, Binding, Compare, Data, GlobalId, Module, Operands, Space, Type, TypeId, Value};
use smallvec::SmallVec;
use std::rc::Rc;

/// A copy takes instructions for every part. It is refused when the function grows past this.
const MAX_INSTRUCTIONS: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Split {
    pub(super) node: Rc<Node>,
    /// The address of the data, or absent.
    data: Value,
    /// One for each enclosing array, outermost first.
    pub(super) indices: SmallVec<[Value; 2]>,
    /// The component of a converted varying, or absent.
    component: Value,
}

#[derive(Debug)]
pub(super) struct Node {
    /// Of the value.
    pub ty: TypeId,
    pub shape: Shape,
}

#[derive(Debug)]
pub(super) enum Shape {
    /// All of it is in the enclosing buffer.
    Data,
    Constant(Value),
    /// A struct, or an array whose elements have globals of their own. Each part has its index in the data, if any.
    Parts(Vec<(Option<u32>, Rc<Node>)>),
    Array(Rc<Node>),
    /// A `ConstantBuffer` or its kin. `is_wrapped` says that the data is field 0 of the block.
    Group {
        buffer: Option<Descriptors>,
        is_wrapped: bool,
        element: Rc<Node>,
    },
    Descriptor(Descriptors),
    /// A `__DynamicResource`, which has no global until it is given a type.
    Untyped(Binding, SmallVec<[Value; 2]>),
    Varying(Varying),
    /// The outputs that `Append` writes.
    Stream(Rc<Node>),
}

/// A resource, or the resources in some enclosing arrays as one flat array.
#[derive(Clone, Debug)]
pub(super) struct Descriptors {
    pub global: GlobalId,
    /// Of the enclosing arrays, outermost first.
    pub lengths: SmallVec<[Value; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Varying {
    pub global: GlobalId,
    /// Whether the global has an element for each vertex or primitive.
    pub is_arrayed: bool,
    pub conversion: Conversion,
}

/// How a varying differs from its global, apart from the scalar type and the number of components.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Conversion {
    None,
    /// It is the elements of an array from this one on.
    Slice(u32),
    /// It counts from the value of this other global.
    Relative(GlobalId),
    NegateY,
    InvertW,
}

impl Node {
    pub fn new(ty: TypeId, shape: Shape) -> Rc<Node> {
        Rc::new(Node { ty, shape })
    }
}

impl Split {
    /// Whether a call that is given this place must be inlined, since its value would lose something.
    pub(crate) fn needs_inlining(&self) -> bool {
        fn needs(node: &Node) -> bool {
            match &node.shape {
                Shape::Parts(parts) => parts.iter().any(|(_, part)| needs(part)),
                Shape::Array(_) | Shape::Group { .. } | Shape::Untyped(..) | Shape::Stream(_) => true,
                Shape::Data | Shape::Constant(_) | Shape::Descriptor(_) | Shape::Varying(_) => false,
            }
        }
        needs(&self.node)
    }

    /// Whether it is a stream or a mesh output, which has no value to copy.
    pub(crate) fn is_output_object(&self, module: &Module) -> bool {
        matches!(self.node.shape, Shape::Array(_) | Shape::Stream(_)) && module.struct_of(self.node.ty).is_some()
    }

    fn at(&self, node: &Rc<Node>, data: Value) -> Split {
        Split { node: node.clone(), data, indices: self.indices.clone(), component: Value::NONE }
    }
}

impl Lowerer<'_> {
    pub(super) fn node_place(&mut self, node: &Rc<Node>, data: Value) -> Place {
        self.settle(Split { node: node.clone(), data, indices: SmallVec::new(), component: Value::NONE })
    }

    /// An ordinary place, if one will do.
    fn settle(&mut self, split: Split) -> Place {
        match &split.node.shape {
            Shape::Data => Place::at(split.data),
            &Shape::Constant(value) => Place::Value(value),
            Shape::Descriptor(descriptors) => Place::Value(self.descriptor(descriptors, &split.indices, split.node.ty)),
            &Shape::Varying(varying)
                if self.varying_type(varying) == split.node.ty && varying.conversion == Conversion::None =>
            {
                Place::at(self.varying_address(varying, &split.indices))
            }
            _ => Place::Split(split),
        }
    }

    fn descriptor_address(&mut self, descriptors: &Descriptors, indices: &[Value]) -> Value {
        let global = descriptors.global.into();
        let Some((&first, inner)) = indices.split_first() else { return global };
        let mut flat = first;
        for (&index, &length) in inner.iter().zip(&descriptors.lengths[1..]) {
            let (outer, index) = (self.builder.convert(flat, Scalar::U32), self.builder.convert(index, Scalar::U32));
            let start = self.builder.apply(Arith::Mul, &[outer, length]);
            flat = self.builder.apply(Arith::Add, &[start, index]);
        }
        self.builder.access(global, flat)
    }

    /// A handle, or the address of a buffer.
    pub(super) fn descriptor(&mut self, descriptors: &Descriptors, indices: &[Value], ty: TypeId) -> Value {
        let address = self.descriptor_address(descriptors, indices);
        let handle =
            if self.builder.pointee(address).1 == Space::Handle { self.builder.load(address) } else { address };
        // The global's type may state a format that the declared type does not, or stand for a `DescriptorHandle`.
        self.builder.bitcast(handle, ty)
    }

    fn varying_type(&mut self, varying: Varying) -> TypeId {
        let ty = self.builder.module.globals[varying.global].ty;
        if varying.is_arrayed { self.builder.module.part_type(ty, 0).unwrap_or(ty) } else { ty }
    }

    fn varying_address(&mut self, varying: Varying, indices: &[Value]) -> Value {
        match indices.first().filter(|_| varying.is_arrayed) {
            Some(&index) => self.builder.access(varying.global.into(), index),
            None => varying.global.into(),
        }
    }

    pub(crate) fn split_part(&mut self, split: &Split, index: Value) -> Place {
        let part = match &split.node.shape {
            Shape::Parts(parts) => {
                let Some((field, part)) = self.builder.module.as_u32(index).and_then(|index| parts.get(index as usize))
                else {
                    let whole = self.split_load(split);
                    return self.part(Place::Value(whole), index);
                };
                let data = field.map_or(Value::NONE, |field| self.builder.access(split.data, Value::index(field)));
                split.at(part, data)
            }
            Shape::Array(element) => {
                let data = split.data.present().map_or(Value::NONE, |data| self.builder.access(data, index));
                let mut part = split.at(element, data);
                part.indices.push(index);
                part
            }
            Shape::Varying(varying)
                if split.component.is_none() && self.builder.module.globals[varying.global].space == Space::Output =>
            {
                return Place::Split(Split { component: index, ..split.clone() });
            }
            _ => {
                let whole = self.split_load(split);
                return self.part(Place::Value(whole), index);
            }
        };
        self.settle(part)
    }

    /// The element of a group, or the outputs of a stream.
    pub(super) fn split_contents(&mut self, split: &Split) -> Place {
        let contents = match &split.node.shape {
            Shape::Group { buffer, is_wrapped, element } => {
                let mut data =
                    buffer.as_ref().map_or(Value::NONE, |buffer| self.descriptor_address(buffer, &split.indices));
                if *is_wrapped && !data.is_none() {
                    data = self.builder.access(data, Value::index(0));
                }
                split.at(element, data)
            }
            Shape::Stream(outputs) => split.at(outputs, Value::NONE),
            _ => split.clone(),
        };
        self.settle(contents)
    }

    pub(crate) fn split_load(&mut self, split: &Split) -> Value {
        let ty = split.node.ty;
        match &split.node.shape {
            Shape::Parts(_) | Shape::Array(_) if let Some(count) = self.builder.module.part_count(ty) => {
                let mut parts = Operands::new();
                for index in 0..count {
                    if self.builder.function.len() > MAX_INSTRUCTIONS {
                        self.fail(Code::LIMIT, "this holds too many resources to be copied; index it where it is");
                        return self.builder.module.undef(ty);
                    }
                    let part = self.split_part(split, Value::index(index));
                    parts.push(self.load(&part));
                }
                return self.builder.construct(ty, &parts);
            }
            Shape::Group { element, .. } if element.ty == ty => {
                let contents = self.split_contents(split);
                return self.load(&contents);
            }
            Shape::Group { buffer: Some(buffer), .. } => {
                let address = self.descriptor_address(buffer, &split.indices);
                if self.builder.type_of(address) == ty {
                    return address;
                }
                self.unsupported("copying a buffer whose declaration gives it a layout or a storage of its own");
            }
            &Shape::Varying(varying) => {
                let whole = self.load_varying(varying, split);
                return split.component.present().map_or(whole, |component| self.builder.extract(whole, component));
            }
            Shape::Untyped(..) => self.unsupported("copying a `__DynamicResource` before it is given a type"),
            Shape::Array(_) if self.builder.module.struct_of(ty).is_none() => {
                self.unsupported("copying an unsized array of resources");
            }
            _ => self.unsupported("copying a stream or a mesh output"),
        }
        self.builder.module.undef(ty)
    }

    pub(crate) fn split_store(&mut self, split: &Split, value: Value) {
        match &split.node.shape {
            Shape::Parts(_) | Shape::Array(_) => {
                for index in (0..self.builder.module.part_count(split.node.ty).unwrap_or(0)).map(Value::index) {
                    let (place, part) = (self.split_part(split, index), self.builder.extract(value, index));
                    // A part that is a constant takes no room.
                    if !matches!(place, Place::Value(constant) if constant.is_constant()) {
                        self.store(&place, part);
                    }
                }
            }
            &Shape::Varying(varying) => self.store_varying(varying, split, value),
            _ => self.unsupported("assigning a shader parameter"),
        }
    }

    /// Converts the scalars of a vector or an array, and drops components or adds zeros.
    fn reshape(&mut self, value: Value, to: TypeId) -> Value {
        let from = self.builder.type_of(value);
        let (have, want) = (self.builder.module.part_count(from), self.builder.module.part_count(to));
        if from == to || [from, to].iter().any(|&ty| self.builder.module.pointee(ty).is_some()) {
            return self.builder.bitcast(value, to);
        }
        if let Some(scalar) = self.builder.module.scalar_of(to)
            && self.builder.module.scalar_of(from).is_some()
            && have == want
        {
            return self.builder.convert(value, scalar);
        }
        let part_type = self.builder.module.part_type(to, 0).unwrap_or(to);
        let mut parts = Operands::new();
        for index in 0..want.unwrap_or(1) {
            let part = match have {
                Some(have) if index < have => self.builder.extract(value, Value::index(index)),
                None if index == 0 => value,
                _ => self.builder.module.zero(part_type),
            };
            parts.push(self.reshape(part, part_type));
        }
        if want.is_some() { self.builder.construct(to, &parts) } else { parts[0] }
    }

    /// Applies a conversion that changes one component of a `float4`.
    fn adjust_position(&mut self, position: Value, conversion: Conversion) -> Value {
        let index = Value::index(if conversion == Conversion::NegateY { 1 } else { 3 });
        let old = self.builder.extract(position, index);
        let new = match conversion {
            Conversion::NegateY => self.builder.apply(Arith::Neg, &[old]),
            _ => {
                let one = self.builder.module.float(Scalar::F32, 1.0);
                self.builder.apply(Arith::Div, &[one, old])
            }
        };
        self.builder.apply(Data::Insert, &[position, index, new])
    }

    fn load_varying(&mut self, varying: Varying, split: &Split) -> Value {
        let (address, ty) = (self.varying_address(varying, &split.indices), split.node.ty);
        if let Conversion::Slice(start) = varying.conversion {
            let count = self.builder.module.part_count(ty);
            let part_type = self.builder.module.part_type(ty, 0).unwrap_or(ty);
            let mut parts = Operands::new();
            for index in start..start + count.unwrap_or(1) {
                let element = self.builder.access(address, Value::index(index));
                let element = self.builder.load(element);
                parts.push(self.reshape(element, part_type));
            }
            return if count.is_some() { self.builder.construct(ty, &parts) } else { parts[0] };
        }
        let stored = self.builder.load(address);
        let value = match varying.conversion {
            Conversion::Relative(base) => {
                let base = self.builder.load(base.into());
                let base = self.reshape(base, self.builder.type_of(stored));
                self.builder.apply(Arith::Sub, &[stored, base])
            }
            Conversion::NegateY | Conversion::InvertW => self.adjust_position(stored, varying.conversion),
            Conversion::None | Conversion::Slice(_) => stored,
        };
        self.reshape(value, ty)
    }

    fn store_varying(&mut self, varying: Varying, split: &Split, value: Value) {
        let address = self.varying_address(varying, &split.indices);
        let start = if let Conversion::Slice(start) = varying.conversion { Some(start) } else { None };
        if let Some(component) = split.component.present() {
            let component = self.builder.convert(component, Scalar::U32);
            let index = match start {
                Some(start) if start > 0 => self.builder.apply(Arith::Add, &[component, Value::index(start)]),
                _ => component,
            };
            let mut value = value;
            if varying.conversion == Conversion::NegateY {
                let is_y = self.builder.compare(Compare::Eq, component, Value::index(1));
                let negated = self.builder.apply(Arith::Neg, &[value]);
                value = self.builder.select(is_y, negated, value);
            }
            return self.store_element(address, index, value);
        }
        if let Some(start) = start {
            let count = self.builder.module.part_count(split.node.ty);
            for index in 0..count.unwrap_or(1) {
                let part = if count.is_some() { self.builder.extract(value, Value::index(index)) } else { value };
                self.store_element(address, Value::index(start + index), part);
            }
            return;
        }
        let mut value = self.reshape(value, self.builder.pointee(address).0);
        if varying.conversion == Conversion::NegateY {
            value = self.adjust_position(value, varying.conversion);
        }
        self.builder.store(address, value);
    }

    fn store_element(&mut self, whole: Value, index: Value, value: Value) {
        let address = self.builder.access(whole, index);
        let value = self.reshape(value, self.builder.pointee(address).0);
        self.builder.store(address, value);
    }

    /// `element` in one array as long as all of `lengths` together, or itself if there are none.
    pub(super) fn flat_array(&mut self, element: TypeId, lengths: &[Value]) -> TypeId {
        let length = match lengths {
            [] => return element,
            &[length] => length,
            [outer, inner @ ..] => {
                let module = &mut *self.builder.module;
                let product =
                    |lengths: &[Value]| lengths.iter().try_fold(1u32, |n, &it| n.checked_mul(module.as_u32(it)?));
                match (product(lengths), product(inner)) {
                    (Some(total), _) => module.u32(total),
                    (None, Some(_)) if outer.is_none() => Value::NONE,
                    _ => {
                        self.unsupported("an array of arrays of resources with these lengths");
                        Value::NONE
                    }
                }
            }
        };
        self.builder.module.intern_type(Type::Array { element, length, stride: 0 })
    }
}
