//! A generated program as a tree of text, and how it shrinks. Whatever keeps an operation defined, such as a mask on a
//! shift, is in the text of the operation's own node, so every smaller tree that compiles is well defined too.

/// The type of a value in a generator's language.
pub trait ValueType: Clone + PartialEq {
    fn simplest_value(&self) -> String;
}

#[derive(Clone, PartialEq)]
pub enum Role<T> {
    Fixed,
    /// May be left out.
    Statement,
    /// May be any other value of the type.
    Value(T),
}

#[derive(Clone)]
pub struct Node<T> {
    role: Role<T>,
    /// Each `@` stands for a child. Children beyond those follow the text.
    text: String,
    children: Vec<Node<T>>,
}

impl<T: ValueType> Node<T> {
    pub fn new(role: Role<T>, text: impl Into<String>, children: Vec<Self>) -> Self {
        Node { role, text: text.into(), children }
    }

    pub fn sequence(children: Vec<Self>) -> Self {
        Node::new(Role::Fixed, "", children)
    }

    fn write(&self, output: &mut String) {
        let mut children = self.children.iter();
        for piece in self.text.split('@') {
            *output += piece;
            children.next().into_iter().for_each(|child| child.write(output));
        }
        children.for_each(|child| child.write(output));
    }

    pub fn source(&self) -> String {
        let (mut flat, mut indented, mut depth) = (String::new(), String::new(), 0);
        self.write(&mut flat);
        for line in flat.lines() {
            depth -= usize::from(line.starts_with('}'));
            indented += &format!("{}{line}\n", "    ".repeat(depth));
            depth += usize::from(line.ends_with('{'));
        }
        indented
    }

    /// The node at a position in preorder, which counts down on the way.
    fn at(&mut self, position: &mut usize) -> Option<&mut Self> {
        if *position == 0 {
            return Some(self);
        }
        *position -= 1;
        self.children.iter_mut().find_map(|child| child.at(position))
    }

    fn replacements(&self) -> Vec<Self> {
        let children = self.children.iter();
        match &self.role {
            Role::Statement => {
                let bodies = children.filter(|child| child.role == Role::Fixed && child.text.is_empty());
                std::iter::once(Node::sequence(Vec::new())).chain(bodies.cloned()).collect()
            }
            Role::Value(ty) => {
                let constant = Node::new(Role::Fixed, ty.simplest_value(), Vec::new());
                std::iter::once(constant).chain(children.filter(|child| child.role == self.role).cloned()).collect()
            }
            Role::Fixed => Vec::new(),
        }
    }

    /// Makes it as small as it can while `still_fails` holds.
    pub fn shrink(&mut self, still_fails: &mut dyn FnMut(&Self) -> bool) {
        self.drop_statements(still_fails);
        self.shrink_where(|_| true, still_fails);
    }

    /// The quick first part of [`Node::shrink`].
    pub fn drop_statements(&mut self, still_fails: &mut dyn FnMut(&Self) -> bool) {
        self.shrink_where(|role| *role == Role::Statement, still_fails);
    }

    fn shrink_where(&mut self, is_chosen: fn(&Role<T>) -> bool, still_fails: &mut dyn FnMut(&Self) -> bool) {
        let (mut position, mut has_shrunk) = (0, false);
        loop {
            let Some(node) = self.at(&mut { position }) else {
                if !std::mem::take(&mut has_shrunk) {
                    return;
                }
                position = 0;
                continue;
            };
            let replacements = if is_chosen(&node.role) { node.replacements() } else { Vec::new() };
            let mut candidates = replacements.into_iter().filter_map(|replacement| {
                let mut candidate = self.clone();
                *candidate.at(&mut { position })? = replacement;
                Some(candidate)
            });
            match candidates.find(|candidate| still_fails(candidate)) {
                Some(smaller) => (*self, has_shrunk) = (smaller, true),
                None => position += 1,
            }
        }
    }
}
