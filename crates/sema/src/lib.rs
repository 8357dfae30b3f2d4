//! Name lookup, types, generics and overloads. Internal to argotc: nothing here is a stable interface.
//!
//! A [`Program`] is a set of memoised queries, so declarations come in any order and a library declaration costs
//! nothing until it is named. Generics are checked once, against their constraints, into a [`tree::Body`].

mod ambiguity;
mod body;
mod builtin_types;
mod call;
mod check;
mod codes;
mod conformance;
mod constant;
mod constraints;
mod construct;
mod context;
mod convert;
mod custom_derivative;
mod declare;
mod declared;
mod def;
mod derivative;
mod derivative_flow;
mod derivative_rules;
mod differential;
mod display;
mod entry;
mod expr;
mod extent;
mod infer;
mod init_list;
mod intrinsic;
mod lambda;
mod library;
mod library_call;
mod linking;
mod member_access;
mod members;
mod modules;
mod natural_size;
mod operators;
mod overload;
mod packs;
mod place;
mod program;
mod scope;
mod shapes;
mod signature;
mod stmt;
mod stored;
mod substitute;
mod term;
pub mod tree;
mod type_expr;
mod types;
mod validate;
mod values;
mod visibility;
mod witness;

pub use def::*;
pub use modules::Module;
pub use program::{Options, Program};
pub use shapes::ShapeOperation;
pub use stored::{BitRange, StoredField, StoredFields};
pub use types::{Mentions, Operation, Ty, TyVec, Type, Types, Tys};
pub use validate::Destination;
