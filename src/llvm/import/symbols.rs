//! Variables, aliases, ifuncs, comdats and the headers of functions.

use rustc_hash::FxHashSet;

use super::function::BodyImporter;
use super::{Attrs, Importer};
use crate::dialects::llvm::{enums, key};
use crate::ir::{Attr, AttrData, Body, NewOp, Opcode, Str, Type, TypeData};
use crate::llvm::sys::{self, AttributeSet, Symbol, SymbolKind, SymbolOperands, ValueKind};
use crate::llvm::tables::{self, COMDATS, HOLDER, UNNAMED, escape_name};

impl<'c> Importer<'c> {
    pub(super) fn name_symbols(&mut self, symbols: &[sys::Value<'c>]) {
        let mut unnamed = 0..;
        for &symbol in symbols {
            let name = match symbol.name() {
                [] => self.cx.str(format!("{UNNAMED}{}", unnamed.next().unwrap_or_default())),
                name => self.cx.str(escape_name(name)),
            };
            self.symbol_names.insert(symbol, name);
        }
    }

    fn symbol_name(&mut self, symbol: sys::Value<'c>) -> Str {
        self.symbol_names.get(&symbol).copied().unwrap_or_else(|| {
            self.refuse("a reference to a symbol of another module");
            Str::EMPTY
        })
    }

    /// `@name`
    pub(super) fn symbol_ref(&mut self, symbol: sys::Value<'c>) -> Attr {
        self.cx.attr(AttrData::Symbol([self.symbol_name(symbol)].into_iter().collect()))
    }

    fn push_body(&mut self, opcode: Opcode, attrs: Attr) -> &mut Body {
        let mut body = Body::new(self.cx);
        body.append_op(Body::TOP, NewOp::new(opcode).attrs(attrs));
        self.bodies.push_mut(body)
    }

    pub(super) fn import_comdats(&mut self, symbols: &[sys::Value<'c>]) {
        let (cx, mut seen) = (self.cx, FxHashSet::default());
        let members = symbols.iter().map(|symbol| symbol.symbol().0);
        let mut comdats = members.filter(|symbol| symbol.has_comdat && seen.insert(symbol.comdat.get())).peekable();
        if comdats.peek().is_none() {
            return;
        }
        let body = self.push_body(Opcode::Comdat, cx.dict_attr([(key::SYM_NAME, cx.string_attr(COMDATS))]));
        let region = body.add_region(body.root().id());
        let block = body.append_block(region);
        for member in comdats {
            let mut attrs = Attrs::new(cx);
            attrs.text(key::SYM_NAME, escape_name(member.comdat.get()));
            attrs.set_some(key::COMDAT, enums::COMDAT.attr(cx, member.comdat_selection.into()));
            body.append_op(block, NewOp::new(Opcode::ComdatSelector).attrs(attrs.finish()));
        }
    }

    pub(super) fn symbol(&mut self, value: sys::Value<'c>) -> Body {
        let (cx, (symbol, operands)) = (self.cx, value.symbol());
        let ty = symbol.value_type.map_or(Type::VOID, |ty| self.ty(ty));
        let mut attrs = self.common_attrs(value, &symbol);
        match symbol.kind {
            SymbolKind::Variable => self.variable(&symbol, ty, operands.definition, attrs),
            SymbolKind::Function => {
                self.add_function_header(&symbol, ty, &operands, &mut attrs);
                let attrs = attrs.finish();
                BodyImporter::new(self, Opcode::Func, attrs).function(value)
            }
            SymbolKind::Alias => {
                attrs.set(key::ALIAS_TYPE, cx.type_attr(ty));
                BodyImporter::new(self, Opcode::Alias, attrs.finish()).initializer(operands.definition)
            }
            SymbolKind::IFunc => {
                attrs.set(key::I_FUNC_TYPE, cx.type_attr(ty));
                attrs.number(key::ADDRESS_SPACE, Type::I32, symbol.address_space.into());
                if let Some(resolver) = operands.definition {
                    attrs.set(key::RESOLVER_TYPE, cx.type_attr(self.ty(resolver.ty())));
                    let is_symbol = resolver.kind() == ValueKind::Symbol;
                    attrs.set(
                        key::RESOLVER,
                        if is_symbol { self.symbol_ref(resolver) } else { self.holder(Opcode::Alias, resolver) },
                    );
                }
                let mut body = Body::new(cx);
                body.append_op(Body::TOP, NewOp::new(Opcode::IFunc).attrs(attrs.finish()));
                body
            }
        }
    }

    fn common_attrs(&mut self, value: sys::Value<'c>, symbol: &Symbol<'c>) -> Attrs<'c> {
        let cx = self.cx;
        let mut attrs = Attrs::new(cx);
        attrs.set(key::SYM_NAME, cx.attr(AttrData::String(self.symbol_name(value))));
        for (name, enumeration, number) in [
            (key::LINKAGE, &enums::LINKAGE, symbol.linkage),
            (key::VISIBILITY, &enums::VISIBILITY, symbol.visibility),
            (key::UNNAMED_ADDR, &enums::UNNAMED_ADDR, symbol.unnamed_addr),
        ] {
            attrs.set_some(name, (number != 0).then(|| enumeration.attr(cx, number.into())).flatten());
        }
        for (name, words, number) in [
            (key::RT_DLL, tables::DLL_STORAGE, symbol.dll_storage),
            (key::RT_TLS_MODEL, tables::TLS_MODELS, symbol.tls_model),
            (key::RT_CODE_MODEL, tables::CODE_MODELS, symbol.code_model),
        ] {
            attrs.text(name, words[usize::from(number)]);
        }
        attrs.flag_if(key::DSO_LOCAL, symbol.dso_local);
        attrs.flag_if(key::THREAD_LOCAL, symbol.tls_model != 0);
        attrs.text(key::SECTION, symbol.section.get());
        attrs.text(key::RT_PARTITION, symbol.partition.get());
        attrs.number(key::ALIGNMENT, Type::I64, symbol.alignment);
        if symbol.sanitizers != 0 {
            let set = tables::SANITIZERS.iter().enumerate().filter(|(bit, _)| symbol.sanitizers >> bit & 1 == 1);
            attrs.set(key::RT_SANITIZER, cx.array_attr(set.map(|(_, name)| cx.string_attr(name))));
        }
        if symbol.has_comdat {
            let path = [cx.str(COMDATS), cx.str(escape_name(symbol.comdat.get()))];
            attrs.set(
                if symbol.kind == SymbolKind::IFunc { key::RT_COMDAT } else { key::COMDAT },
                cx.attr(AttrData::Symbol(path.into())),
            );
        }
        attrs.dict(key::RT_MD, self.general_attachments(&value.attachments()));
        attrs
    }

    fn variable(
        &mut self,
        symbol: &Symbol<'c>,
        ty: Type,
        initializer: Option<sys::Value<'c>>,
        mut attrs: Attrs<'c>,
    ) -> Body {
        attrs.flag_if(key::CONSTANT, symbol.constant);
        attrs.flag_if(key::EXTERNALLY_INITIALIZED, symbol.externally_initialized);
        attrs.number(key::ADDR_SPACE, Type::I32, symbol.address_space.into());
        if symbol.variable_attributes != AttributeSet::default() {
            attrs.set(key::RT_ATTRS, self.general_attrs(symbol.variable_attributes));
        }
        // MLIR's op for constructors has no place for anything but the name and the linkage, which it implies.
        let structors = initializer.filter(|_| attrs.entries.len() == 2).and_then(|list| self.structors(symbol, list));
        structors.unwrap_or_else(|| self.global(ty, initializer, attrs))
    }

    fn global(&mut self, ty: Type, initializer: Option<sys::Value<'c>>, mut attrs: Attrs<'c>) -> Body {
        attrs.set(key::GLOBAL_TYPE, self.cx.type_attr(ty));
        let literal = initializer.and_then(|constant| self.literal(constant));
        attrs.set_some(key::VALUE, literal);
        BodyImporter::new(self, Opcode::Global, attrs.finish()).initializer(initializer.filter(|_| literal.is_none()))
    }

    /// `llvm.mlir.global_ctors` or `llvm.mlir.global_dtors`, if it can state this variable.
    fn structors(&mut self, symbol: &Symbol<'c>, list: sys::Value<'c>) -> Option<Body> {
        let cx = self.cx;
        let &(opcode, property, _) = tables::STRUCTORS.iter().find(|row| row.2.as_bytes() == symbol.name.get())?;
        let entries = (list.kind() == ValueKind::Aggregate).then(|| list.describe().1)?;
        if self.ty(entries.first()?.ty()) != cx.struct_type(&[Type::I32, Type::PTR, Type::PTR]) {
            return None;
        }
        let (mut priorities, mut functions, mut data) = (Vec::new(), Vec::new(), Vec::new());
        for entry in entries {
            let (priority, function, datum) = (entry.member(0)?, entry.member(1)?, entry.member(2)?);
            priorities.push(cx.wide_int_attr(priority.int()?));
            functions.push(function.has_code().then(|| self.symbol_ref(function))?);
            data.push(match datum.kind() {
                ValueKind::Zero => cx.bare_attr("llvm.zero"),
                ValueKind::Symbol if datum.symbol().0.kind == SymbolKind::Variable => self.symbol_ref(datum),
                _ => return None,
            });
        }
        let lists = [(property, functions), (key::PRIORITIES, priorities), (key::DATA, data)];
        let mut body = Body::new(cx);
        body.append_op(
            Body::TOP,
            NewOp::new(opcode).attrs(cx.dict_attr(lists.map(|(name, items)| (name, cx.array_attr(items))))),
        );
        Some(body)
    }

    fn add_function_header(
        &mut self,
        symbol: &Symbol<'c>,
        ty: Type,
        operands: &SymbolOperands<'c>,
        attrs: &mut Attrs<'c>,
    ) {
        let cx = self.cx;
        attrs.set(key::FUNCTION_TYPE, cx.type_attr(ty));
        attrs.number(key::RT_ADDR_SPACE, Type::I64, symbol.address_space.into());
        attrs.set_some(key::GARBAGE_COLLECTOR, symbol.has_collector.then(|| cx.string_attr(symbol.collector.get())));
        self.add_convention(Opcode::Func, symbol.convention, attrs);
        if let ([own, signature @ ..], TypeData::Func { result, params, .. }) =
            (&symbol.function_attributes.sets()[..], cx.type_data(ty))
        {
            self.add_function_attrs(Opcode::Func, *own, attrs);
            self.add_signature_attrs(Opcode::Func, signature, (*result, params), attrs);
        }
        let personality = if operands.personality.is_some_and(sys::Value::is_function) {
            key::PERSONALITY
        } else {
            key::RT_PERSONALITY
        };
        for (name, constant) in [
            (personality, operands.personality),
            (key::RT_PREFIX, operands.prefix),
            (key::RT_PROLOGUE, operands.prologue),
        ] {
            attrs.set_some(name, constant.map(|constant| self.constant_attr(constant)));
        }
    }

    /// A reference to a global, or with [`Opcode::Alias`] an alias, that only holds `constant`.
    pub(super) fn holder(&mut self, opcode: Opcode, constant: sys::Value<'c>) -> Attr {
        let next = self.holders.len();
        self.cx.symbol_attr(format!("{HOLDER}{}", self.holders.entry((opcode, constant)).or_insert(next)))
    }

    pub(super) fn import_holders(&mut self) {
        const PRIVATE: i64 = 8;
        let mut holders: Vec<_> = self.holders.iter().map(|(&held, &number)| (number, held)).collect();
        holders.sort_unstable_by_key(|&(number, _)| number);
        for (number, (opcode, constant)) in holders {
            let mut attrs = Attrs::new(self.cx);
            attrs.text(key::SYM_NAME, format!("{HOLDER}{number}"));
            attrs.set_some(key::LINKAGE, enums::LINKAGE.attr(self.cx, PRIVATE));
            let body = if opcode == Opcode::Alias {
                attrs.set(key::ALIAS_TYPE, self.cx.type_attr(Type::I8));
                BodyImporter::new(self, opcode, attrs.finish()).initializer(Some(constant))
            } else {
                attrs.flag(key::CONSTANT);
                let ty = self.ty(constant.ty());
                self.global(ty, Some(constant), attrs)
            };
            self.bodies.push(body);
        }
    }
}
