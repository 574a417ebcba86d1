//! A safe method for each function: spans for arrays, results for out-pointers, and exceptions for statuses.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use cbindgen::ir::{Function, ItemContainer, Type};
use heck::ToSnakeCase;
use syn::{FnArg, Item, Pat};

use super::{Api, block, camel, is_bool, is_char, name_of, pascal, pointee, summary};
use crate::source::parse_all;

/// Those that keep a callback, or give out a pointer whose life C# has to guard. csharp/ has their methods.
const BY_HAND: [&str; 14] = [
    "throng_buffer",
    "throng_buffer_mut",
    "throng_job_info",
    "throng_add_job",
    "throng_replace_job",
    "throng_set_profiler",
    "throng_set_profiler_with_inner_zones",
    "throng_pool_executor",
    "throng_queries",
    "throng_run_any",
    "throng_run_chunk",
    "throng_run_chunk_count",
    "throng_bytes_data",
    "throng_bytes_size",
];

/// Arrays that no count follows, and the least length of each in C#.
const LENGTHS: [(&str, &str); 3] = [
    ("hits", "(ulong)count"),
    ("found", "(ulong)searchCount * Check.Count(each)"),
    ("counts", "(ulong)searchCount"),
];

/// Structs of callbacks that last for one call, and the classes that stand for them.
const CALLBACKS: [(&str, &str); 2] = [("ThrongExecutor", "HostExecutor"), ("ThrongPhysics", "HostPhysics")];

/// Each function and parameter that is a raw pointer. The header does not tell an array from one value, but in the
/// source one value is a reference.
fn arrays(source: &Path) -> BTreeSet<(String, String)> {
    let mut arrays = BTreeSet::new();
    for item in parse_all(source).into_iter().flat_map(|file| file.1.items) {
        let Item::Fn(function) = item else { continue };
        for input in &function.sig.inputs {
            if let FnArg::Typed(input) = input
                && let (Pat::Ident(name), syn::Type::Ptr(_)) = (&*input.pat, &*input.ty)
            {
                arrays.insert((function.sig.ident.to_string(), name.ident.to_string()));
            }
        }
    }
    arrays
}

pub(super) fn all(api: Api<'_>, source: &Path) -> String {
    let arrays = arrays(source);
    let mut owners = BTreeMap::<String, String>::new();
    for function in api.functions().filter(|function| !BY_HAND.contains(&function.path.name())) {
        let (owner, text) = match function.path.name() {
            name if name.ends_with("_destroy") => destructor(api, function),
            _ => Method::new(api, function, &arrays).text(),
        };
        *owners.entry(owner).or_default() += &text;
    }
    let declare = |(owner, body): (String, String)| {
        let opaque = api.0.items.iter().find_map(|item| match item {
            ItemContainer::OpaqueItem(it) if it.export_name == owner => Some(summary(&it.documentation)),
            _ => None,
        });
        let heading = match (opaque, owner.as_str()) {
            (Some(docs), _) => format!("\n{docs}public sealed unsafe partial class {owner} : ThrongHandle"),
            (_, "ThrongLibrary") => format!("\npublic static unsafe partial class {owner}"),
            (_, "AgentQueries") => format!("\npublic readonly unsafe ref partial struct {owner}"),
            _ => format!("\npublic unsafe partial struct {owner}"),
        };
        block(&heading, &body)
    };
    owners.into_iter().map(declare).collect()
}

fn destructor(api: Api<'_>, function: &Function) -> (String, String) {
    let class = api.handle(&function.args[0].ty).unwrap();
    let text = format!(
        "\ninternal {class}(IntPtr pointer) : base(pointer) {{ }}\n\n\
         private protected override void Destroy(IntPtr pointer) => Native.{}(pointer);\n",
        function.path
    );
    (class.into(), text)
}

/// What a function writes through a pointer.
struct Output {
    name: String,
    ty: String,
    value: String,
}

/// A method, as it is put together from its function's parameters.
struct Method<'a> {
    api: Api<'a>,
    function: &'a Function,
    /// The type whose instance it is called on.
    receiver: Option<&'a str>,
    /// Each parameter, and whether it may be left out.
    parameters: Vec<(String, bool)>,
    before: String,
    pins: String,
    arguments: Vec<String>,
    /// Where its callbacks keep their exceptions.
    faults: Vec<String>,
    outputs: Vec<Output>,
    /// Spans whose count is still to come.
    uncounted: Vec<String>,
}

impl<'a> Method<'a> {
    fn new(api: Api<'a>, function: &'a Function, arrays: &BTreeSet<(String, String)>) -> Self {
        let mut method = Self {
            api,
            function,
            receiver: None,
            parameters: Vec::new(),
            before: String::new(),
            pins: String::new(),
            arguments: Vec::new(),
            faults: Vec::new(),
            outputs: Vec::new(),
            uncounted: Vec::new(),
        };
        for argument in &function.args {
            let name = argument.name.as_ref().unwrap();
            let is_array = arrays.contains(&(function.path.name().into(), name.clone()));
            let value = method.pass(name, &argument.ty, is_array);
            method.arguments.push(value);
        }
        for span in &method.uncounted {
            let known = LENGTHS.iter().find(|known| known.0 == span);
            let (_, least) = known.unwrap_or_else(|| {
                panic!("no count follows `{span}` in {}: add it to LENGTHS", function.path)
            });
            writeln!(method.before, "Check.Room({span}.Length, {least}, nameof({span}));").unwrap();
        }
        method
    }

    fn line(&mut self, text: &str) {
        writeln!(self.before, "{text}").unwrap();
    }

    fn parameter(&mut self, text: String) {
        self.parameters.push((text, false));
    }

    /// Takes in one of C's parameters, and returns what to pass for it.
    fn pass(&mut self, c_name: &str, ty: &'a Type, is_array: bool) -> String {
        let name = camel(c_name);
        let raw = self.api.raw(ty);
        let Type::Ptr { ty: target, is_const, .. } = ty else { return self.pass_value(c_name, ty) };
        let element = raw.trim_end_matches('*');
        if let Some(class) = self.api.handle(ty) {
            let access = if *is_const { "Read" } else { "Write" };
            let mut owner = name.as_str();
            if self.arguments.is_empty() && !self.function.path.name().ends_with("_create") {
                self.receiver = Some(class);
                owner = "this";
            } else {
                self.parameter(format!("{class} {name}"));
            }
            self.line(&format!("using var {name}Lease = Lease.To{access}({owner});"));
            if class == "ThrongWorld" && !is_const {
                self.faults.push(format!("{owner}.Faults"));
            }
            format!("{name}Lease.Pointer")
        } else if raw == "IntPtr" {
            self.pass_value(c_name, ty)
        } else if element == "ThrongError" {
            self.line("ThrongError error;");
            "&error".into()
        } else if is_char(target) && *is_const {
            self.parameter(format!("string {name}"));
            self.line(&format!("byte* {name}Text = stackalloc byte[Utf8.Room({name})];"));
            format!("Utf8.Encode({name}, {name}Text)")
        } else if is_array {
            self.parameter(format!("{}Span<{element}> {name}", if *is_const { "ReadOnly" } else { "" }));
            writeln!(self.pins, "fixed ({raw} {name}Pointer = &MemoryMarshal.GetReference({name}))").unwrap();
            self.uncounted.push(name.clone());
            format!("{name}Pointer")
        } else if *is_const {
            self.pass_struct(&name, element)
        } else {
            self.line(&format!("{element} {name}Out = default;"));
            let (ty, value) = match (self.api.handle(target), element) {
                (Some(class), _) => (class, format!("new {class}({name}Out)")),
                _ if is_bool(target) => ("bool", format!("{name}Out != 0")),
                (_, "nuint") if name == "count" => ("int", format!("checked((int){name}Out)")),
                _ => (element, format!("{name}Out")),
            };
            self.outputs.push(Output { name: name.clone(), ty: ty.into(), value });
            format!("&{name}Out")
        }
    }

    fn pass_value(&mut self, c_name: &str, ty: &Type) -> String {
        let name = camel(c_name);
        let raw = self.api.raw(ty);
        if raw == "ThrongQueries" {
            self.receiver = Some("AgentQueries");
            self.line("using var lease = Borrow(out ThrongQueries queries);");
            return "queries".into();
        }
        if raw == "nuint" && !self.uncounted.is_empty() {
            let spans = std::mem::take(&mut self.uncounted);
            self.line(&format!("int {name} = {}.Length;", spans[0]));
            for other in &spans[1..] {
                self.line(&format!("Check.SameLength({other}.Length, {name}, nameof({other}));"));
            }
            return format!("(nuint){name}");
        }
        let friendly = self.api.friendly(ty, c_name, &self.function.documentation);
        let (ty, value) = match friendly.as_str() {
            "bool" => ("bool", format!("{name} ? (byte)1 : (byte)0")),
            "nuint" => ("int", format!("Check.Count({name})")),
            _ if friendly == raw => (raw.as_str(), name.clone()),
            enumeration => (enumeration, format!("(uint){name}")),
        };
        self.parameter(format!("{ty} {name}"));
        value
    }

    fn pass_struct(&mut self, name: &str, ty: &str) -> String {
        if let Some((_, class)) = CALLBACKS.iter().find(|pair| pair.0 == ty) {
            self.parameters.push((format!("{class} {name}"), true));
            self.line(&format!("using var {name}Call = new CallbackContext({name});"));
            self.line(&format!("{ty} {name}Value = {name}?.ToNative({name}Call.Pointer) ?? default;"));
            self.faults.push(format!("{name}?.Faults"));
            return format!("{name} == null ? null : &{name}Value");
        }
        let is_allocator = ty == "ThrongAllocator";
        let allows_null = |line: &String| line.replace("`allocator` may be NULL", "").contains("NULL");
        if is_allocator || self.function.documentation.doc_comment.iter().any(allows_null) {
            self.parameters.push((format!("{ty}? {name}"), is_allocator));
            self.line(&format!("{ty} {name}Value = {name}.GetValueOrDefault();"));
            return format!("{name}.HasValue ? &{name}Value : null");
        }
        self.parameter(format!("in {ty} {name}"));
        writeln!(self.pins, "fixed ({ty}* {name}Pointer = &{name})").unwrap();
        format!("{name}Pointer")
    }

    /// The statements that call the function, and what the method returns.
    fn call(&mut self) -> (String, Option<Output>) {
        let function = self.function;
        let call = format!("Native.{}({})", function.path, self.arguments.join(", "));
        let raw = self.api.raw(&function.ret);
        if raw == "ThrongStatus" {
            let mut body = format!("ThrongStatus outcome = {call};\n");
            if !self.faults.is_empty() {
                writeln!(body, "Faults.Rethrow({});", self.faults.join(", ")).unwrap();
            }
            body += "Check.Status(outcome, &error);\n";
            let count = self.outputs.iter().position(|output| output.name == "count");
            let result = count.or((self.outputs.len() == 1).then_some(0)).map(|at| self.outputs.remove(at));
            for Output { name, ty, value } in &self.outputs {
                self.parameters.push((format!("out {ty} {name}"), false));
                writeln!(body, "{name} = {value};").unwrap();
            }
            return (body, result);
        }
        assert!(self.outputs.is_empty(), "{} has results but no status", function.path);
        let (ty, value) = match self.api.handle(&function.ret) {
            _ if raw == "void" => return (format!("{call};\n"), None),
            _ if is_bool(&function.ret) => ("bool".into(), format!("{call} != 0")),
            Some(class) => (class.into(), format!("new {class}({call})")),
            None => (raw, call),
        };
        assert!(
            pointee(&function.ret).is_none() || ty.starts_with("Throng"),
            "add {} to BY_HAND",
            function.path
        );
        (String::new(), Some(Output { name: String::new(), ty, value }))
    }

    /// The type that it is a member of, and its text.
    fn text(mut self) -> (String, String) {
        let (mut body, result) = self.call();
        let returned = result.as_ref().map_or("void", |result| &result.ty);
        if let Some(result) = &result {
            writeln!(body, "return {};", result.value).unwrap();
        }
        if !self.pins.is_empty() {
            body = block(self.pins.trim_end(), &body);
        }

        // A function with no receiver belongs to the type that it makes.
        let function = self.function.path.name();
        let is_of = |ty: &str| function.starts_with(&ty.to_snake_case());
        let makes = name_of(&self.function.ret).is_some_and(|name| name == returned) || is_of(returned);
        let owner = self.receiver.unwrap_or(if makes { returned } else { "ThrongLibrary" });
        let prefix = if is_of(owner) { owner.to_snake_case() } else { "throng".into() };
        let name = match &function[prefix.len()..] {
            "" => "Create".into(),
            rest => pascal(rest),
        };

        let required = self.parameters.iter().rposition(|parameter| !parameter.1).map_or(0, |last| last + 1);
        let declare = |(at, (text, _)): (usize, &(String, bool))| {
            format!("{text}{}", if at >= required { " = null" } else { "" })
        };
        let parameters: Vec<_> = self.parameters.iter().enumerate().map(declare).collect();
        let heading = format!(
            "\n{}public {}{returned} {name}({})",
            summary(&self.function.documentation),
            if self.receiver.is_some() { "" } else { "static " },
            parameters.join(", ")
        );
        (owner.into(), block(&heading, &(self.before + &body)))
    }
}
