//! Walks down from a scope to a part of a parameter, adding up the relative positions on the way.

use crate::{Binding, Kind, Scope, Type, TypeLayout, VarLayout};

/// An absolute position.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Slot {
    pub kind: Kind,
    pub space: u32,
    pub index: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    pub layout: &'a TypeLayout,
    /// The index and the space, by kind.
    positions: [(u32, u32); Kind::ALL.len()],
}

impl Scope {
    pub fn cursor(&self, parameter: usize) -> Cursor<'_> {
        let parameter = &self.parameters[parameter];
        let mut cursor = Cursor::new(&parameter.var);
        if !parameter.is_explicit {
            cursor.advance(&self.base);
        }
        cursor
    }
}

impl<'a> Cursor<'a> {
    /// At a variable whose bindings are absolute.
    pub fn new(var: &'a VarLayout) -> Cursor<'a> {
        Cursor { layout: &var.layout, positions: Default::default() }.enter(var)
    }

    fn advance(&mut self, bindings: &[Binding]) {
        for binding in bindings {
            let (index, space) = &mut self.positions[binding.kind as usize];
            *index = index.saturating_add(binding.index);
            *space = space.saturating_add(binding.space);
        }
    }

    fn enter(mut self, var: &'a VarLayout) -> Cursor<'a> {
        self.layout = &var.layout;
        self.advance(&var.bindings);
        self
    }

    /// Numbers registers from 0 in the next whole space.
    fn enter_space(&mut self) {
        let space = self.positions[Kind::Space as usize].0;
        for &kind in Kind::ALL.iter().filter(|kind| kind.is_register()) {
            self.positions[kind as usize] = (0, space);
        }
    }

    pub fn fields(self) -> impl Iterator<Item = (&'a VarLayout, Cursor<'a>)> {
        self.layout.fields().iter().map(move |field| (field, self.enter(field)))
    }

    /// The first element of an array, a stream, a patch or a mesh output.
    /// Each resource in an array of structs is bound as one array of its own, at the slot that this gives.
    pub fn element(mut self) -> Option<Cursor<'a>> {
        if matches!(*self.layout.ty, Type::Array(_, None)) && self.layout.usage.has(Kind::Space) {
            self.enter_space();
        }
        self.layout = self.layout.element()?;
        Some(self)
    }

    /// Of a group: where its buffer is bound, if it has one, and its element. Byte offsets start again from 0.
    pub fn contents(mut self) -> Option<(Option<Slot>, Cursor<'a>)> {
        let group = self.layout.group()?;
        if group.has_own_space() {
            self.enter_space();
        }
        let buffer = group.container.iter().find(|binding| binding.kind != Kind::Space);
        let buffer = buffer.map(|binding| self.slot(binding.kind));
        self.positions[Kind::Bytes as usize] = (0, 0);
        Some((buffer, self.enter(&group.element)))
    }

    pub fn slot(&self, kind: Kind) -> Slot {
        let (index, space) = self.positions[kind as usize];
        Slot { kind, space, index }
    }

    /// Where a resource is bound. A combined texture and sampler has two slots on Direct3D and Metal.
    /// In descriptor sets, a counter or a separate sampler follows at the next index.
    pub fn registers(&self) -> impl Iterator<Item = Slot> {
        self.layout.usage.iter().filter(|(kind, _)| kind.is_register()).map(|(kind, _)| self.slot(kind))
    }

    /// From the start of the enclosing buffer.
    pub fn offset(&self) -> u32 {
        self.slot(Kind::Bytes).index
    }
}
