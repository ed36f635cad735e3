//! Finds the types, attributes and locations that a module uses, and how often.

use cranelift_entity::SecondaryMap;

use crate::ir::metadata::Field;
use crate::ir::{Attr, AttrData, Body, Context, Loc, LocData, Module, Region, Str, Type, TypeData};
use crate::text::{PrintOptions, with_stack};

/// What can have an alias.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Type(Type),
    Attr(Attr),
    Loc(Loc),
}

impl Item {
    /// Calls `visit` for what this is made of.
    pub(super) fn parts(self, cx: &Context, mut visit: impl FnMut(Self)) {
        let mut all = |types: &[Type], attrs: &[Attr], locs: &[Loc]| {
            types.iter().for_each(|&ty| visit(Self::Type(ty)));
            attrs.iter().for_each(|&attr| visit(Self::Attr(attr)));
            locs.iter().for_each(|&loc| visit(Self::Loc(loc)));
        };
        match self {
            Self::Type(ty) => match cx.type_data(ty) {
                TypeData::Array { element, .. } | TypeData::Vector { element, .. } | TypeData::Complex(element) => {
                    all(&[*element], &[], &[]);
                }
                TypeData::Struct { fields: Some(types), .. }
                | TypeData::Target { types, .. }
                | TypeData::Tuple(types) => {
                    all(types, &[], &[]);
                }
                TypeData::Func { result, params, .. } => {
                    [&[*result], &**params].iter().for_each(|it| all(it, &[], &[]))
                }
                TypeData::Function { inputs, results } => [inputs, results].iter().for_each(|it| all(it, &[], &[])),
                TypeData::MemRef { element, layout, space, .. } => {
                    all(&[*element], layout.as_slice(), &[]);
                    all(&[], space.as_slice(), &[]);
                }
                TypeData::Tensor { element, encoding, .. } => all(&[*element], encoding.as_slice(), &[]),
                TypeData::Dialect { parameters, .. } => {
                    parameters.iter().for_each(|it| all(&[], values(cx, &it.1), &[]))
                }
                _ => {}
            },
            Self::Attr(attr) => match cx.attr_data(attr) {
                AttrData::Type(ty)
                | AttrData::Dense(ty, _)
                | AttrData::Resource(ty, _)
                | AttrData::Sparse { ty, .. } => {
                    all(&[*ty], &[], &[]);
                }
                AttrData::Array(items) => all(&[], items, &[]),
                AttrData::Dict(entries) => entries.iter().for_each(|entry| all(&[], &[entry.1], &[])),
                AttrData::Dialect(_, parameters) => parameters.iter().for_each(|it| all(&[], values(cx, &it.1), &[])),
                AttrData::Distinct(_, inner) => all(&[], &[*inner], &[]),
                AttrData::Loc(loc) => all(&[], &[], &[*loc]),
                _ => {}
            },
            Self::Loc(loc) => match cx.loc_data(loc) {
                LocData::Name(_, inner) => all(&[], &[], &[*inner]),
                LocData::CallSite { callee, caller } => all(&[], &[], &[*callee, *caller]),
                LocData::Fused(metadata, parts) => all(&[], metadata.as_slice(), parts),
                LocData::Debug(debug) => cx.entries(debug.extra).iter().for_each(|entry| all(&[], &[entry.1], &[])),
                _ => {}
            },
        }
    }
}

/// A parameter of a dialect's type or attribute, or its items: no alias can stand for a list of those.
fn values<'a>(cx: &'a Context, parameter: &'a Attr) -> &'a [Attr] {
    match cx.attr_data(*parameter) {
        AttrData::Array(items) => items,
        _ => std::slice::from_ref(parameter),
    }
}

/// Something for each type, attribute and location.
#[derive(Default)]
pub(super) struct ItemMap<T: Clone + Default> {
    pub types: SecondaryMap<Type, T>,
    pub attrs: SecondaryMap<Attr, T>,
    pub locs: SecondaryMap<Loc, T>,
}

impl<T: Copy + Default> ItemMap<T> {
    #[inline]
    pub(super) fn get(&self, item: Item) -> T {
        match item {
            Item::Type(ty) => self.types[ty],
            Item::Attr(attr) => self.attrs[attr],
            Item::Loc(loc) => self.locs[loc],
        }
    }

    #[inline]
    pub(super) fn slot(&mut self, item: Item) -> &mut T {
        match item {
            Item::Type(ty) => &mut self.types[ty],
            Item::Attr(attr) => &mut self.attrs[attr],
            Item::Loc(loc) => &mut self.locs[loc],
        }
    }
}

pub(super) struct Survey<'a> {
    cx: &'a Context,
    options: &'a PrintOptions,
    /// Each item after its parts, in the order of the module, with the name of the attribute where it first stands.
    pub items: Vec<(Item, Str)>,
    pub uses: ItemMap<u32>,
    /// The dictionaries of ops, which are always written out, and how many ops have each.
    dicts: Vec<Attr>,
    dict_uses: SecondaryMap<Attr, u32>,
}

impl<'a> Survey<'a> {
    pub(super) fn of(module: &'a Module, options: &'a PrintOptions) -> Self {
        let (items, uses, dicts, dict_uses) = Default::default();
        let mut survey = Self { cx: module.context(), options, items, uses, dicts, dict_uses };
        survey.dict(module.attrs);
        survey.loc(module.loc);
        for field in module.metadata.all_fields() {
            if let Field::Constant(attr) = *field {
                survey.item(Item::Attr(attr), Str::EMPTY);
            }
        }
        module.bodies.iter().for_each(|body| survey.block(body, Body::TOP));
        for dict in std::mem::take(&mut survey.dicts) {
            let others = survey.dict_uses[dict] - 1;
            written_values(survey.cx, dict, &mut |_, value| {
                survey.uses.attrs[value] = survey.uses.attrs[value].saturating_add(others);
            });
        }
        survey
    }

    fn block(&mut self, body: &Body, block: crate::ir::Block) {
        for &argument in body.block_args(block) {
            self.item(Item::Type(body.value_type(argument)), Str::EMPTY);
            self.loc(body.arg_loc(argument));
        }
        for op in body.ops(block) {
            self.dict(op.attrs());
            op.results().iter().for_each(|&result| self.item(Item::Type(body.value_type(result)), Str::EMPTY));
            self.loc(op.loc());
            op.regions().iter().for_each(|&region| self.region(body, region));
        }
    }

    fn region(&mut self, body: &Body, region: Region) {
        with_stack(|| body.blocks(region).for_each(|block| self.block(body, block)));
    }

    #[inline]
    fn dict(&mut self, dict: Attr) {
        let uses = &mut self.dict_uses[dict];
        *uses = uses.saturating_add(1);
        if *uses == 1 {
            self.dicts.push(dict);
            written_values(self.cx, dict, &mut |key, value| self.item(Item::Attr(value), key));
        }
    }

    #[inline]
    fn loc(&mut self, loc: Loc) {
        if loc == Loc::NONE || !self.options.locations {
            return;
        }
        match self.cx.loc_data(loc) {
            LocData::Unknown | LocData::File(_) => {}
            LocData::Debug(debug) => self.dict(debug.extra),
            _ => self.item(Item::Loc(loc), Str::EMPTY),
        }
    }

    #[inline]
    fn item(&mut self, item: Item, key: Str) {
        let uses = self.uses.slot(item);
        *uses = uses.saturating_add(1);
        if *uses == 1 {
            self.first_use(item, key);
        }
    }

    fn first_use(&mut self, item: Item, key: Str) {
        item.parts(self.cx, |part| with_stack(|| self.item(part, key)));
        self.items.push((item, key));
    }
}

/// Calls `visit` for the entries of an op's dictionary where an alias could stand.
fn written_values(cx: &Context, dict: Attr, visit: &mut dyn FnMut(Str, Attr)) {
    for &(key, value) in cx.entries(dict) {
        match cx.bytes(key) {
            b"sym_name" | b"callee" | b"global_name" | b"case_values" | b"initial_value" => {}
            b"arg_attrs" | b"res_attrs" if is_dict_list(cx, value) => {
                cx.items(value).iter().flat_map(|&dict| cx.entries(dict)).for_each(|&(key, value)| visit(key, value));
            }
            _ => visit(key, value),
        }
    }
}

pub(super) fn is_dict_list(cx: &Context, list: Attr) -> bool {
    let AttrData::Array(items) = cx.attr_data(list) else { return false };
    items.iter().all(|&item| matches!(cx.attr_data(item), AttrData::Dict(_)))
}
