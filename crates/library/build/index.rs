//! Writes the tables that `format` describes.

use crate::format::{self, column, flag, slot};
use crate::scan::Declaration;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::{fs, io};

#[derive(Default)]
struct Pools<'a> {
    names: String,
    name_starts: HashMap<&'a str, u32>,
    lists: Vec<u32>,
}

impl<'a> Pools<'a> {
    fn name(&mut self, name: &'a str) -> (u32, u32) {
        let start = *self.name_starts.entry(name).or_insert_with(|| {
            self.names.push_str(name);
            (self.names.len() - name.len()) as u32
        });
        (start, start + name.len() as u32)
    }

    fn list(&mut self, items: &[u32]) -> (u32, u32) {
        self.lists.extend_from_slice(items);
        ((self.lists.len() - items.len()) as u32, self.lists.len() as u32)
    }
}

pub fn write(declarations: &[Declaration], out: &Path) -> io::Result<()> {
    let mut pools = Pools::default();
    let items = item_rows(declarations, &mut pools);
    let slots = hash_table(declarations, &mut pools);
    fs::write(out.join("names.txt"), pools.names)?;
    for (file, words) in
        [("items.bin", items.as_flattened()), ("slots.bin", slots.as_flattened()), ("lists.bin", &pools.lists)]
    {
        fs::write(out.join(file), words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>())?;
    }
    Ok(())
}

fn item_rows<'a>(declarations: &'a [Declaration], pools: &mut Pools<'a>) -> Vec<[u32; column::COUNT]> {
    let mut members = vec![Vec::new(); declarations.len()];
    for (index, declaration) in (0..).zip(declarations) {
        if let Some(siblings) = members.get_mut(declaration.parent as usize) {
            siblings.push(index);
        }
    }
    let row = |(declaration, members): (&'a Declaration, Vec<u32>)| {
        let mut row = [0; column::COUNT];
        (row[column::START], row[column::END]) = (declaration.range.start as u32, declaration.range.end as u32);
        (row[column::NAME_START], row[column::NAME_END]) = pools.name(&declaration.name);
        (row[column::PARENT], row[column::FLAGS]) = (declaration.parent, declaration.flags);
        (row[column::MEMBERS_START], row[column::MEMBERS_END]) = pools.list(&members);
        row
    };
    declarations.iter().zip(members).map(row).collect()
}

fn hash_table<'a>(declarations: &'a [Declaration], pools: &mut Pools<'a>) -> Vec<[u32; slot::COUNT]> {
    let mut keys: BTreeMap<(u32, &str), Vec<u32>> = BTreeMap::new();
    let is_extension =
        |index: u32| declarations.get(index as usize).is_some_and(|found| found.flags & flag::EXTENSION != 0);
    for (index, declaration) in (0..).zip(declarations) {
        if declaration.lists_interfaces {
            keys.entry((format::CONFORMING_EXTENSIONS, "")).or_default().push(index);
        }
        if !is_extension(index) {
            keys.entry((declaration.parent, &declaration.name)).or_default().push(index);
        }
        if is_extension(declaration.parent) {
            keys.entry((format::EXTENSIONS_BY_MEMBER, &declaration.name)).or_default().push(declaration.parent);
        }
    }
    let mut slots = vec![[0; slot::COUNT]; (keys.len() * 3 / 2 + 1).next_power_of_two()];
    for ((scope, name), mut items) in keys {
        items.dedup();
        let free = format::probe(scope, name, slots.len()).find(|&index| slots[index][slot::ITEMS_END] == 0);
        let row = &mut slots[free.expect("the table has more slots than keys")];
        row[slot::SCOPE] = scope;
        (row[slot::NAME_START], row[slot::NAME_END]) = pools.name(name);
        (row[slot::ITEMS_START], row[slot::ITEMS_END]) = pools.list(&items);
    }
    slots
}
