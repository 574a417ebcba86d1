//! Writes throng_kernels.h from the kernels' source. It asserts in C each size and alignment that rustc chose.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use heck::ToUpperCamelCase;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, BinOp, Expr, Ident, ImplItem, Item, ItemStruct, Lit, Token, Type, Visibility};
use throng::KernelTable;

use crate::source::{doc_lines, parse_all};

const OPENING: &str = "\
// The arguments of throng's kernels. Generated from kernels/src: do not edit. The manual is docs/c-api.md.
//
// In a function given to `throng_kernels_replace`, `throng_NAME_args(call)` has the arguments by name, and each array's
// count of elements. The arithmetic, with its order, is that of the kernel's scalar reference, in the folder named.
// Compile with no fused multiply-add and no fast maths: -ffp-contract=off, or /fp:precise.

#ifndef THRONG_KERNELS_H
#define THRONG_KERNELS_H

#include <throng.h>

#ifdef __cplusplus
#define THRONG_ALIGNAS alignas
#define THRONG_LAYOUT(T, size, alignment) static_assert(sizeof(T) == size && alignof(T) == alignment, #T)
#else
#define THRONG_ALIGNAS _Alignas
#define THRONG_LAYOUT(T, size, alignment) _Static_assert(sizeof(T) == size && _Alignof(T) == alignment, #T)
#endif
";

/// Folders of kernels/src with nothing that a kernel's contract names.
const MACHINERY: [&str; 3] = ["conform", "lanes", "table"];

/// A public constant. `owner` is the type or the inner module that it is in.
struct Constant {
    area: String,
    owner: Option<String>,
    name: String,
    docs: Vec<String>,
    value: Expr,
}

/// What kernels/src declares. An area is a folder of it, or a file beside those.
#[derive(Default)]
struct Source {
    structs: BTreeMap<String, (String, ItemStruct)>,
    constants: Vec<Constant>,
    /// Each kernel's area and doc comment.
    contracts: BTreeMap<String, (String, Vec<String>)>,
}

impl Source {
    fn read(&mut self, area: &str, module: Option<&Ident>, items: &[Item]) {
        for item in items {
            match item {
                Item::Struct(def) if matches!(def.vis, Visibility::Public(_)) && repr(def).is_some() => {
                    let twin = self.structs.insert(def.ident.to_string(), (area.into(), def.clone()));
                    assert!(twin.is_none(), "two layouts are named {}", def.ident);
                }
                Item::Const(it) => self.constant(area, module, &it.vis, &it.ident, &it.attrs, &it.expr),
                Item::Impl(block) => {
                    let Type::Path(owner) = &*block.self_ty else { continue };
                    for item in &block.items {
                        let ImplItem::Const(it) = item else { continue };
                        self.constant(area, owner.path.get_ident(), &it.vis, &it.ident, &it.attrs, &it.expr);
                    }
                }
                Item::Mod(inner) => {
                    let items = inner.content.as_ref().map_or(&[][..], |content| &content.1);
                    self.read(area, Some(&inner.ident), items);
                }
                Item::Macro(call) if call.mac.path.is_ident("kernels") => {
                    let read = |input: ParseStream<'_>| self.read_contracts(area, input);
                    read.parse2(call.mac.tokens.clone()).unwrap();
                }
                _ => {}
            }
        }
    }

    fn constant(
        &mut self,
        area: &str,
        owner: Option<&Ident>,
        visibility: &Visibility,
        name: &Ident,
        attributes: &[Attribute],
        value: &Expr,
    ) {
        if matches!(visibility, Visibility::Public(_)) {
            self.constants.push(Constant {
                area: area.into(),
                owner: owner.map(Ident::to_string),
                name: name.to_string(),
                docs: doc_lines(attributes),
                value: value.clone(),
            });
        }
    }

    fn read_contracts(&mut self, area: &str, input: ParseStream<'_>) -> syn::Result<()> {
        while !input.is_empty() {
            let attributes = input.call(Attribute::parse_outer)?;
            if input.parse::<Option<Token![fn]>>()?.is_some() {
                let name = input.parse::<Ident>()?.to_string();
                self.contracts.insert(name, (area.into(), doc_lines(&attributes)));
            } else {
                input.step(|cursor| Ok(((), cursor.token_tree().unwrap().1)))?;
            }
        }
        Ok(())
    }

    /// A whole number. A name means the area's own constant before any other.
    fn integer(&self, area: &str, value: &Expr) -> Option<u64> {
        match value {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Int(number) => number.base10_parse().ok(),
                _ => None,
            },
            Expr::Binary(both) => {
                let left = self.integer(area, &both.left)?;
                let right = self.integer(area, &both.right)?;
                match both.op {
                    BinOp::Add(_) => Some(left + right),
                    BinOp::Mul(_) => Some(left * right),
                    BinOp::Shl(_) => Some(left << right),
                    _ => None,
                }
            }
            _ if *value == syn::parse_quote!(u32::MAX) => Some(u32::MAX.into()),
            Expr::Path(path) => {
                let name = path.path.get_ident()?;
                let named = self.constants.iter().filter(|constant| *name == constant.name);
                let found = named.min_by_key(|constant| constant.area != area)?;
                self.integer(&found.area, &found.value)
            }
            _ => None,
        }
    }

    /// The `#define` of a constant that is a plain number.
    fn define(&self, Constant { area, owner, name, docs, value }: &Constant) -> Option<String> {
        let number = match value {
            Expr::Lit(syn::ExprLit { lit: Lit::Float(number), .. }) => format!("{}f", number.base10_digits()),
            _ => format!("{}u", self.integer(area, value)?),
        };
        let name = format!("{area} {} {name}", owner.as_deref().unwrap_or(""));
        Some(format!("\n{}#define THRONG_{} {number}\n", comment("", docs), heck::AsShoutySnakeCase(name)))
    }
}

/// The inside of a `#[repr(...)]`.
fn repr(def: &ItemStruct) -> Option<String> {
    let attribute = def.attrs.iter().find(|attribute| attribute.path().is_ident("repr"))?;
    Some(attribute.meta.require_list().ok()?.tokens.to_string())
}

/// A doc comment as a C comment, with links left as their text.
fn comment(indent: &str, docs: &[String]) -> String {
    let mut out = String::new();
    for line in docs {
        let mut line = line.replace("())", ")");
        while let Some((text, rest)) = line.split_once("](") {
            let (before, label) = text.rsplit_once('[').unwrap_or((text, ""));
            line = format!("{before}{label}{}", rest.split_once(')').map_or("", |split| split.1));
        }
        writeln!(out, "{indent}//{}", line.replace("[`", "`").replace("`]", "`").replace("**", "")).unwrap();
    }
    out
}

struct Header<'a> {
    source: &'a Source,
    declared: BTreeSet<String>,
    text: String,
}

impl Header<'_> {
    /// A type's element and its array bounds, such as `float` and `[3]`. It declares the element if that is new.
    fn c_type(&mut self, area: &str, rust: &Type) -> (String, String) {
        match rust {
            Type::Array(array) => {
                let len = self.source.integer(area, &array.len).expect("a length is not a public number");
                let (element, bounds) = self.c_type(area, &array.elem);
                (element, format!("[{len}]{bounds}"))
            }
            Type::Path(path) => {
                let name = path.path.segments.last().unwrap().ident.to_string();
                let element = match name.as_str() {
                    "f32" => "float".into(),
                    "u8" | "u16" | "u32" | "u64" => format!("uint{}_t", &name[1..]),
                    "i8" | "i16" | "i32" | "i64" => format!("int{}_t", &name[1..]),
                    _ => self.declare(&name),
                };
                (element, String::new())
            }
            _ => panic!("a kernel's argument is not plain data"),
        }
    }

    fn declare(&mut self, rust: &str) -> String {
        let name = format!("ThrongKernel{rust}");
        if !self.declared.insert(name.clone()) {
            return name;
        }
        let (area, def) = self.source.structs.get(rust).unwrap_or_else(|| panic!("{rust} has no `repr`"));
        let repr = repr(def).unwrap();
        let mut alignment =
            repr.split_once("align").map(|split| format!("THRONG_ALIGNAS{} ", split.1.trim()));
        let mut fields = String::new();
        for field in &def.fields {
            let (element, bounds) = self.c_type(area, &field.ty);
            let field_name = field.ident.as_ref().map_or("bits".into(), Ident::to_string);
            fields += &comment("  ", &doc_lines(&field.attrs));
            writeln!(fields, "  {}{element} {field_name}{bounds};", alignment.take().unwrap_or_default())
                .unwrap();
        }
        let docs = comment("", &doc_lines(&def.attrs));
        write!(self.text, "\n{docs}typedef struct {name} {{\n{fields}}} {name};\n").unwrap();
        name
    }
}

pub fn header(folder: &Path) -> String {
    let mut source = Source::default();
    for (path, file) in parse_all(folder) {
        let area = PathBuf::from(path.strip_prefix(folder).unwrap().iter().next().unwrap());
        source.read(area.file_stem().unwrap().to_str().unwrap(), None, &file.items);
    }
    let mut header = Header { source: &source, declared: BTreeSet::new(), text: OPENING.into() };
    let constants = source.constants.iter().filter(|constant| !MACHINERY.contains(&&*constant.area));
    header.text.extend(constants.filter_map(|constant| source.define(constant)));

    let mut layouts = BTreeSet::new();
    for kernel in KernelTable::signatures() {
        let (area, contract) = &source.contracts[kernel.name];
        let params = [(&kernel.params, "const ", None)];
        let inputs = (0..).zip(kernel.inputs).map(|(at, it)| (it, "const ", Some(format!("inputs[{at}]"))));
        let outputs = (0..).zip(kernel.outputs).map(|(at, it)| (it, "", Some(format!("outputs[{at}]"))));
        let mut fields = String::new();
        let mut values = String::new();
        for (argument, constness, span) in params.into_iter().chain(inputs).chain(outputs) {
            let (element, bounds) = header.c_type(area, &syn::parse_str(argument.element).unwrap());
            let pointer = |name: &str| match bounds.as_str() {
                "" => format!("{constness}{element} *{name}"),
                _ => format!("{constness}{element} (*{name}){bounds}"),
            };
            let (size, align) = (argument.size, argument.align);
            layouts.insert(format!("THRONG_LAYOUT({element}{bounds}, {size}, {align});\n"));
            writeln!(fields, "  {};", pointer(argument.name)).unwrap();
            if let Some(span) = span {
                writeln!(fields, "  size_t {}_count;", argument.name).unwrap();
                writeln!(values, "    ({})call->{span}.data, call->{span}.size / {size},", pointer(""))
                    .unwrap();
            } else {
                writeln!(values, "    ({})call->params,", pointer("")).unwrap();
            }
        }
        let name = kernel.name;
        let args = format!("Throng{}Args", name.to_upper_camel_case());
        let contract = comment("", contract);
        write!(
            header.text,
            "\n// The kernel \"{name}\", of kernels/src/{area}.\n//\n{contract}\
             typedef struct {args} {{\n{fields}}} {args};\n\n\
             static inline {args} throng_{name}_args(const ThrongKernelCall *call) {{\n  \
             const {args} args = {{\n{values}  }};\n  return args;\n}}\n"
        )
        .unwrap();
    }
    header.text += "\n// The sizes and alignments that the library was compiled with.\n";
    header.text.extend(layouts);
    header.text + "\n#endif  // THRONG_KERNELS_H\n"
}
