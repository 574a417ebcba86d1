//! Constants, enums, structs and the delegates of their callbacks.

use std::collections::BTreeMap;
use std::fmt::Write;

use cbindgen::ir::{ConstExpr, Enum, Field, ItemContainer, Literal, Struct, Type};

use super::{Api, block, camel, is_bool, is_char, pascal, summary};

pub(super) fn all(api: Api<'_>) -> String {
    let mut constants = String::new();
    for constant in &api.0.constants {
        let name = pascal(constant.export_name.trim_start_matches("THRONG_"));
        let ty = api.raw(&constant.ty);
        constants += &summary(&constant.documentation);
        writeln!(constants, "public const {ty} {name} = {};", number(&constant.value)).unwrap();
    }
    let mut out = block("public static class ThrongConstants", &constants);
    let mut helpers = BTreeMap::new();
    for item in &api.0.items {
        match item {
            ItemContainer::Enum(def) => out += &enumeration(def),
            ItemContainer::Struct(def) => out += &structure(api, def, &mut helpers),
            ItemContainer::Typedef(def) => {
                helpers.extend(delegate(api, &def.export_name, &def.aliased));
            }
            ItemContainer::OpaqueItem(_) => {}
            other => panic!("{other:?} has no C# form"),
        }
    }
    out.extend(helpers.into_values());
    out
}

fn number(literal: &Literal) -> &str {
    let Literal::Expr(number) = literal else { panic!("{literal:?} is not a plain number") };
    number
}

fn enumeration(def: &Enum) -> String {
    let mut body = String::new();
    for variant in &def.variants {
        let name = pascal(&variant.export_name).replacen(&def.export_name, "", 1);
        let value = number(variant.discriminant.as_ref().expect("a variant has no number"));
        writeln!(body, "{}{} = {value},", summary(&variant.documentation), name).unwrap();
    }
    block(&format!("\n{}public enum {} : uint", summary(&def.documentation), def.export_name), &body)
}

/// `helpers` gains, by name, the types that the fields need.
fn structure(api: Api<'_>, def: &Struct, helpers: &mut BTreeMap<String, String>) -> String {
    assert!(def.alignment.is_none(), "C# cannot align {}", def.export_name);
    let name = &def.export_name;
    let mut body = String::new();
    for it in &def.fields {
        body += &field(api, it, helpers);
        helpers.extend(delegate(api, &format!("{name}{}", pascal(&it.name)), &it.ty));
    }
    let mut heading = format!(
        "\n{}[StructLayout(LayoutKind.Sequential)]\npublic unsafe partial struct {name}",
        summary(&def.documentation)
    );
    // An id, which a dictionary must be able to compare without boxing it.
    if let [Field { name: id, ty: Type::Primitive(_), .. }] = &def.fields[..] {
        let id = pascal(id);
        write!(heading, " : IEquatable<{name}>").unwrap();
        write!(
            body,
            "\npublic bool Equals({name} other) => {id} == other.{id};\n\
             public override bool Equals(object other) => other is {name} same && Equals(same);\n\
             public override int GetHashCode() => {id}.GetHashCode();\n\
             public static bool operator ==({name} a, {name} b) => a.Equals(b);\n\
             public static bool operator !=({name} a, {name} b) => !a.Equals(b);\n"
        )
        .unwrap();
    }
    block(&heading, &body)
}

fn field(api: Api<'_>, field: &Field, helpers: &mut BTreeMap<String, String>) -> String {
    let docs = summary(&field.documentation);
    let public = pascal(&field.name);
    let private = camel(&field.name);
    match &field.ty {
        // C#'s own `bool` is not blittable.
        ty if is_bool(ty) => format!(
            "byte {private};\n{docs}public bool {public} \
             {{ readonly get => {private} != 0; set => {private} = value ? (byte)1 : (byte)0; }}\n"
        ),
        Type::Array(element, ConstExpr::Value(len)) if is_char(element) => format!(
            "fixed byte {private}[{len}];\n{docs}public string {public} \
             {{ get {{ fixed (byte* start = {private}) return Utf8.Decode(start, {len}); }} }}\n"
        ),
        Type::Array(element, ConstExpr::Value(len)) => {
            let element = api.raw(element);
            let name = format!("Throng{}Array{len}", pascal(element.trim_start_matches("Throng")));
            helpers.insert(name.clone(), inline_array(&name, &element, len.parse().unwrap()));
            format!("{docs}public {name} {public};\n")
        }
        ty => format!("{docs}public {} {public};\n", api.friendly(ty, &field.name, &field.documentation)),
    }
}

/// C# 9 has fixed buffers only of numbers, and only for unsafe code.
fn inline_array(name: &str, element: &str, len: usize) -> String {
    let items: Vec<_> = (0..len).map(|index| format!("item{index}")).collect();
    let item = format!("fixed ({element}* items = &item0)");
    let index = "items[Check.Index(index, Length)]";
    let indexer = format!("readonly get {{ {item} return {index}; }}\nset {{ {item} {index} = value; }}");
    let indexer = block(&format!("public {element} this[int index]"), &indexer);
    let body = format!("public const int Length = {len};\n{element} {};\n\n{indexer}", items.join(", "));
    block(&format!("\n[StructLayout(LayoutKind.Sequential)]\npublic unsafe struct {name}"), &body)
}

fn delegate(api: Api<'_>, name: &str, ty: &Type) -> Option<(String, String)> {
    let Type::FuncPtr { ret, args, .. } = ty else { return None };
    let parameters = api.parameters(args.iter().map(|(name, ty)| (name, ty)));
    let text = format!(
        "\n[UnmanagedFunctionPointer(CallingConvention.Cdecl)]\npublic unsafe delegate {} {name}({parameters});\n",
        api.raw(ret)
    );
    Some((name.into(), text))
}
