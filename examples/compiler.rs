//! Compiles a small language in one pass, with debug info, and runs it. `points.toy` shows the language.
//!
//! ```sh
//! cargo run --example compiler examples/points.toy
//! gdb -ex 'set breakpoint pending on' -ex 'break points.toy:24' -ex run -ex 'print corner' \
//!     --args target/debug/examples/compiler examples/points.toy
//! ```

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ffi::{CStr, c_char};
use std::process::ExitCode;

use rtranslate::ir::debug::{DebugBuilder, Encoding, Member, Unit};
use rtranslate::ir::metadata::Node;
use rtranslate::ir::{Builder, Context, DataLayout, Flags, Function, Module, Opcode, Predicate, Type, Value};
use rtranslate::llvm::{Jit, JitOptions};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const INT: Type = Type::I64;
const STR: Type = Type::PTR;
/// The binary operators, loosest first.
const OPERATORS: [&[&str]; 3] = [&["<", ">", "=="], &["+", "-"], &["*", "/", "%"]];

extern "C" fn print(label: *const c_char, number: i64) -> i64 {
    // SAFETY: the language's only strings are literals, which end in a zero.
    println!("{}: {number}", unsafe { CStr::from_ptr(label) }.to_string_lossy());
    number
}

extern "C" fn length(text: *const c_char) -> i64 {
    // SAFETY: as above.
    unsafe { CStr::from_ptr(text) }.count_bytes() as i64
}

#[derive(Clone, Copy)]
struct Token<'s> {
    text: &'s str,
    line: u32,
    column: u32,
}

impl Token<'_> {
    fn fail<T>(self, message: &str) -> Result<T> {
        Err(format!("{}:{}: {message} at '{}'", self.line, self.column, self.text).into())
    }
}

/// The tokens, last first. The end of the file is an empty one.
fn tokens(source: &str) -> Vec<Token<'_>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    for (text, line) in source.lines().zip(1..) {
        let mut rest = text.trim_start();
        while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
            let len = match first {
                '"' => rest[1..].find('"').map_or(1, |len| len + 2),
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                _ if rest.starts_with("==") => 2,
                _ => first.len_utf8(),
            };
            tokens.push(Token { text: &rest[..len], line, column: (text.len() - rest.len()) as u32 + 1 });
            rest = rest[len..].trim_start();
        }
    }
    tokens.push(Token { text: "", line: source.lines().count() as u32, column: 1 });
    tokens.reverse();
    tokens
}

/// A field or a parameter.
type Typed<'s> = (&'s str, Type);

struct Compiler<'s> {
    tokens: Vec<Token<'s>>,
    cx: Context,
    debug: DebugBuilder,
    types: HashMap<&'s str, Type>,
    debug_types: HashMap<Type, Node>,
    fields: HashMap<Type, Vec<Typed<'s>>>,
    /// The variables in scope with their addresses, innermost last.
    locals: Vec<(Typed<'s>, Value)>,
    /// The debugger's idea of where we are: a function, or a block in one.
    scope: Node,
}

/// Reading tokens.
impl<'s> Compiler<'s> {
    fn peek(&self) -> Token<'s> {
        self.tokens[self.tokens.len() - 1]
    }

    fn next(&mut self) -> Token<'s> {
        self.tokens.pop_if(|token| !token.text.is_empty()).unwrap_or_else(|| self.peek())
    }

    fn eat(&mut self, text: &str) -> bool {
        self.tokens.pop_if(|token| token.text == text).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.peek().fail(&format!("expected '{text}'")) }
    }

    /// `: type`
    fn annotation(&mut self) -> Result<Type> {
        self.expect(":")?;
        let name = self.next();
        self.types.get(name.text).map_or_else(|| name.fail("unknown type"), |&ty| Ok(ty))
    }

    /// `name: type, …` between brackets.
    fn typed_names(&mut self, open: &str, close: &str) -> Result<Vec<Typed<'s>>> {
        self.expect(open)?;
        let mut list = Vec::new();
        while !self.eat(close) {
            if !list.is_empty() {
                self.expect(",")?;
            }
            list.push((self.next().text, self.annotation()?));
        }
        Ok(list)
    }
}

/// Declarations.
impl<'s> Compiler<'s> {
    fn compile(path: &str, source: &'s str) -> Result<Module> {
        let mut module = Module::new();
        let (cx, directory) = (module.context().clone(), std::env::current_dir()?);
        let unit = Unit { file: path, directory: &directory.to_string_lossy(), ..Unit::default() };
        let debug = DebugBuilder::new(&cx, &unit);
        let text = debug.pointer_type(debug.basic_type("char", 8, Encoding::Char), 64);
        module.declare_function("print", cx.func_type(INT, &[STR, INT]));
        module.declare_function("length", cx.func_type(INT, &[STR]));

        let mut compiler = Self {
            tokens: tokens(source),
            types: [("int", INT), ("str", STR)].into(),
            debug_types: [(INT, debug.basic_type("int", 64, Encoding::Signed)), (STR, text)].into(),
            fields: HashMap::new(),
            locals: Vec::new(),
            scope: debug.unit(),
            cx,
            debug,
        };
        loop {
            match compiler.next() {
                Token { text: "", .. } => return Ok(module),
                Token { text: "struct", .. } => compiler.structure(&DataLayout::of(&module))?,
                Token { text: "fn", .. } => compiler.function(&mut module)?,
                other => return other.fail("expected 'struct' or 'fn'"),
            }
        }
    }

    fn structure(&mut self, layout: &DataLayout) -> Result<()> {
        let (name, fields) = (self.next().text, self.typed_names("{", "}")?);
        let ty = self.cx.named_struct_type(name, &types_of(&fields));
        let bits = |bytes: Option<u64>| 8 * bytes.expect("each type has a size");
        let mut members = Vec::new();
        for (&(name, field), index) in fields.iter().zip(0..) {
            members.push(Member { name, ty: self.debug_types[&field], offset_in_bits: bits(layout.offset(ty, index)) });
        }
        self.debug_types.insert(ty, self.debug.struct_type(name, bits(layout.size(ty)), &members));
        self.types.insert(name, ty);
        self.fields.insert(ty, fields);
        Ok(())
    }

    fn function(&mut self, module: &mut Module) -> Result<()> {
        let (name, params, result) = (self.next(), self.typed_names("(", ")")?, self.annotation()?);
        let described: Vec<_> = params.iter().map(|(_, ty)| self.debug_types[ty]).collect();
        let described = self.debug.function_type(self.debug_types[&result], &described);
        self.scope = self.debug.subprogram(self.debug.unit(), name.text, name.line, described);

        let code = &mut module.define_function(name.text, self.cx.func_type(result, &types_of(&params)));
        code.body().set_subprogram(self.scope);
        self.locate(code, name);
        self.locals.clear();
        for (&(param, ty), index) in params.iter().zip(0..) {
            let variable = self.debug.parameter(self.scope, param, index, self.debug_types[&ty]);
            self.add_local(code, param, variable, code.arg(index.into()));
        }
        self.block(code)?;
        let zero = code.zero(result);
        code.ret(Some(zero));
        Ok(())
    }

    fn add_local(&mut self, code: &mut Builder<'_>, name: &'s str, variable: Node, value: Value) {
        let ty = code.type_of(value);
        let slot = code.stack_slot(ty);
        code.declare_variable(variable, slot);
        code.store(value, slot);
        self.locals.push(((name, ty), slot));
    }

    fn locate(&self, code: &mut Builder<'_>, token: Token<'_>) {
        code.set_loc(self.cx.debug_loc(self.scope, token.line, token.column));
    }
}

fn types_of(list: &[Typed<'_>]) -> Vec<Type> {
    list.iter().map(|&(_, ty)| ty).collect()
}

/// Statements.
impl Compiler<'_> {
    fn block(&mut self, code: &mut Builder<'_>) -> Result<()> {
        let (open, outer_scope, outer_locals) = (self.peek(), self.scope, self.locals.len());
        self.expect("{")?;
        self.scope = self.debug.lexical_block(outer_scope, open.line, open.column);
        while !self.eat("}") {
            self.statement(code)?;
        }
        self.scope = outer_scope;
        self.locals.truncate(outer_locals);
        Ok(())
    }

    fn statement(&mut self, code: &mut Builder<'_>) -> Result<()> {
        let first = self.peek();
        self.locate(code, first);
        if self.eat("if") || self.eat("while") {
            let [test, body, after] = [(); 3].map(|()| code.add_block(&[]));
            code.br(test, &[]);
            code.move_to_end(test);
            let (number, zero) = (self.expression_of(code, INT)?, code.int(INT, 0));
            let is_true = code.icmp(Predicate::Ne, number, zero);
            code.cond_br(is_true, (body, &[]), (after, &[]));
            code.move_to_end(body);
            self.block(code)?;
            code.br(if first.text == "while" { test } else { after }, &[]);
            code.move_to_end(after);
            return Ok(());
        }
        if self.eat("let") {
            let name = self.next();
            self.expect("=")?;
            let value = self.expression(code, 0)?;
            let ty = self.debug_types[&code.type_of(value)];
            self.add_local(code, name.text, self.debug.local_variable(self.scope, name.text, name.line, ty), value);
        } else if self.eat("return") {
            let result = Function::of(code.read().root()).expect("we are in a function").result_types()[0];
            let value = self.expression_of(code, result)?;
            code.ret(Some(value));
            // Nothing leads here, but whatever follows needs a block.
            let rest = code.add_block(&[]);
            code.move_to_end(rest);
        } else if self.locals.iter().any(|((name, _), _)| *name == first.text) {
            let name = self.next();
            let (address, ty) = self.place(code, name)?;
            self.expect("=")?;
            let value = self.expression_of(code, ty)?;
            code.store(value, address);
        } else {
            self.expression(code, 0)?;
        }
        self.expect(";")
    }
}

/// Expressions.
impl Compiler<'_> {
    fn expression_of(&mut self, code: &mut Builder<'_>, ty: Type) -> Result<Value> {
        let (start, value) = (self.peek(), self.expression(code, 0)?);
        if code.type_of(value) == ty { Ok(value) } else { start.fail("the value has the wrong type") }
    }

    /// An expression whose operators are at this `level` of [`OPERATORS`], or bind tighter.
    fn expression(&mut self, code: &mut Builder<'_>, level: usize) -> Result<Value> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand(code) };
        let mut lhs = self.expression(code, level + 1)?;
        while operators.contains(&self.peek().text) {
            let (operator, rhs) = (self.next(), self.expression(code, level + 1)?);
            if code.type_of(lhs) != INT || code.type_of(rhs) != INT {
                return operator.fail("expected two numbers");
            }
            lhs = binary(code, operator.text, lhs, rhs);
        }
        Ok(lhs)
    }

    fn operand(&mut self, code: &mut Builder<'_>) -> Result<Value> {
        let token = self.next();
        if let Ok(number) = token.text.parse() {
            Ok(code.int(INT, number))
        } else if let Some(text) = token.text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
            Ok(code.string(text))
        } else if token.text == "(" {
            let value = self.expression(code, 0)?;
            self.expect(")").map(|()| value)
        } else if self.eat("(") {
            self.call(code, token)
        } else {
            let (address, ty) = self.place(code, token)?;
            Ok(code.load(ty, address))
        }
    }

    /// The rest of a call of a function, or of a struct's constructor.
    fn call(&mut self, code: &mut Builder<'_>, name: Token<'_>) -> Result<Value> {
        if let Some(&ty) = self.types.get(name.text).filter(|ty| self.fields.contains_key(ty)) {
            let members = self.arguments(code, &types_of(&self.fields[&ty]))?;
            return Ok(code.compose(ty, &members));
        }
        let callee = code.module().symbol_mut(name.text).and_then(|symbol| Function::of(symbol.root()));
        let Some(callee) = callee else { return name.fail("unknown function") };
        let (params, result) = (callee.param_types().to_vec(), callee.result_types()[0]);
        let args = self.arguments(code, &params)?;
        Ok(code.call(name.text, &args, result).expect("each function has a result"))
    }

    fn arguments(&mut self, code: &mut Builder<'_>, types: &[Type]) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for &ty in types {
            if !values.is_empty() {
                self.expect(",")?;
            }
            values.push(self.expression_of(code, ty)?);
        }
        self.expect(")").map(|()| values)
    }

    /// The address and type of a variable, or of the `.field.field` after it.
    fn place(&mut self, code: &mut Builder<'_>, name: Token<'_>) -> Result<(Value, Type)> {
        let local = self.locals.iter().rfind(|((local, _), _)| *local == name.text);
        let Some(&((_, mut ty), mut address)) = local else { return name.fail("expected a value") };
        while self.eat(".") {
            let field = self.next();
            let fields = self.fields.get(&ty).map_or(&[][..], Vec::as_slice);
            let Some(index) = fields.iter().position(|it| it.0 == field.text) else {
                return field.fail("unknown field");
            };
            (address, ty) = (code.field_address(ty, address, index as i32), fields[index].1);
        }
        Ok((address, ty))
    }
}

fn binary(code: &mut Builder<'_>, operator: &str, lhs: Value, rhs: Value) -> Value {
    let truth = match operator {
        "+" => return code.binary(Opcode::Add, lhs, rhs, Flags::empty()),
        "-" => return code.binary(Opcode::Sub, lhs, rhs, Flags::empty()),
        "*" => return code.binary(Opcode::Mul, lhs, rhs, Flags::empty()),
        "/" => return code.binary(Opcode::SDiv, lhs, rhs, Flags::empty()),
        "%" => return code.binary(Opcode::SRem, lhs, rhs, Flags::empty()),
        "<" => code.icmp(Predicate::Slt, lhs, rhs),
        ">" => code.icmp(Predicate::Sgt, lhs, rhs),
        _ => code.icmp(Predicate::Eq, lhs, rhs),
    };
    code.cast(Opcode::ZExt, truth, INT)
}

fn main() -> Result<ExitCode> {
    let path = std::env::args().nth(1).ok_or("usage: compiler PROGRAM")?;
    let source = std::fs::read_to_string(&path)?;
    let module = Compiler::compile(&path, &source).map_err(|error| format!("{path}:{error}"))?;

    let mut options = JitOptions::default();
    options.define_function("print", print as extern "C" fn(_, _) -> _);
    options.define_function("length", length as extern "C" fn(_) -> _);
    // SAFETY: the language has no pointers but its strings. Like C, it trusts the program not to divide by zero.
    let status: i64 = unsafe { Jit::new(&module, &options)?.call("main", ())? };
    Ok(ExitCode::from(status as u8))
}
