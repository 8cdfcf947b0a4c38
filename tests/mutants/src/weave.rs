//! Puts every mutant that cargo-mutants lists into one copy of the core, each behind a switch.
//!
//! `weave CHECKOUT` runs in the copy and reads `mutants.json` there. An expression becomes
//! `if is_off(17) { as it was } else { as the mutant has it }`. Mutants that do not compile are taken out again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use proc_macro2::TokenStream;
use serde_json::Value;
use syn::Expr;
use syn::spanned::Spanned;
use syn::visit::Visit;

/// Ends each line that belongs to a mutant, before its number.
const MARK: &str = "// mutant ";

/// The expressions that can be swapped as a whole, and whether each ends in a block.
#[derive(Default)]
struct Expressions {
    found: Vec<(Range<usize>, bool)>,
    is_operand: bool,
}

fn binds(expression: &Expr) -> bool {
    match expression {
        Expr::Binary(chain) => binds(&chain.left) || binds(&chain.right),
        other => matches!(other, Expr::Let(_)),
    }
}

impl Visit<'_> for Expressions {
    fn visit_expr(&mut self, expression: &Expr) {
        let is_operation = matches!(expression, Expr::Binary(_) | Expr::Unary(_)) && !binds(expression);
        // Another operator may bind otherwise, so a chain of them is swapped whole.
        if !(binds(expression) || is_operation && self.is_operand) {
            self.found.push((expression.span().byte_range(), matches!(expression, Expr::If(_) | Expr::Match(_))));
        }
        let outer = std::mem::replace(&mut self.is_operand, is_operation);
        syn::visit::visit_expr(self, expression);
        self.is_operand = outer;
    }
}

fn offset(source: &str, place: &Value) -> usize {
    let [line, column] = ["line", "column"].map(|key| place[key].as_u64().unwrap() as usize - 1);
    let start: usize = source.split_inclusive('\n').take(line).map(str::len).sum();
    start + source[start..].chars().take(column).map(char::len_utf8).sum::<usize>()
}

fn woven(source: &str, mutants: &[(usize, &Value)]) -> String {
    let mut expressions = Expressions::default();
    expressions.visit_file(&syn::parse_file(source).unwrap());
    // At one offset, what ends comes before what starts, and the outer encloses the inner.
    let mut insertions = BTreeMap::new();
    for &(number, mutant) in mutants {
        let [start, end] = ["start", "end"].map(|key| offset(source, &mutant["span"][key]));
        let (replacement, switch) =
            (mutant["replacement"].as_str().unwrap(), format!("crate::switch::is_off({number})"));
        if mutant["genre"] == "FnValue" {
            let early_return = format!("\nif !{switch} {{ return {replacement}; }} {MARK}{number}\n");
            insertions.insert((start, 1, isize::MIN, number as isize), early_return);
            continue;
        }
        let around = expressions.found.iter().filter(|(range, _)| range.start <= start && end <= range.end);
        let (range, has_block) = around.min_by_key(|(range, _)| range.len()).unwrap();
        let changed = format!("{} {replacement} {}", &source[range.start..start], &source[end..range.end]);
        let on_one_line = changed.parse::<TokenStream>().unwrap();
        let ((open, close), size) = (if *has_block { ('{', '}') } else { ('(', ')') }, range.len() as isize);
        insertions
            .insert((range.start, 1, -size, -(number as isize)), format!("\n{open}if {switch} {{ {MARK}{number}\n"));
        insertions.insert(
            (range.end, 0, size, number as isize),
            format!("\n}} else {{ {on_one_line} }}{close} {MARK}{number}\n"),
        );
    }
    let mut text = source.to_owned();
    insertions.iter().rev().for_each(|((at, ..), insertion)| text.insert_str(*at, insertion));
    text
}

/// The mutants that the compiler finds fault with.
fn unviable() -> BTreeSet<usize> {
    let check =
        "check --quiet --release --message-format=json --manifest-path=tests/mutants/Cargo.toml --features=woven";
    let output = Command::new("cargo").args(check.split(' ')).output().unwrap();
    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map(Result::unwrap);
    let errors: Vec<_> = lines.map(|mut line| line["message"].take()).filter(|it| it["level"] == "error").collect();
    let blamed = |error: &Value| {
        let mut spans: Vec<_> = error["spans"].as_array()?.iter().collect();
        spans.sort_by_key(|span| span["is_primary"] != true);
        spans.iter().find_map(|span| span["text"][0]["text"].as_str()?.rsplit_once(MARK)?.1.parse().ok())
    };
    let mutants: BTreeSet<_> = errors.iter().filter_map(blamed).collect();
    let report = errors.iter().filter_map(|error| error["rendered"].as_str()).collect::<String>();
    assert!(output.status.success() || !mutants.is_empty(), "{report}{}", String::from_utf8_lossy(&output.stderr));
    mutants
}

fn main() {
    let checkout = std::env::args_os().nth(1).expect("the checkout");
    let listed: Vec<Value> = serde_json::from_slice(&fs::read("mutants.json").unwrap()).unwrap();
    // A constant cannot be switched.
    let mut mutants: Vec<_> = listed.iter().enumerate().filter(|(_, mutant)| !mutant["function"].is_null()).collect();
    let (files, in_functions): (BTreeSet<_>, _) =
        (listed.iter().filter_map(|it| it["file"].as_str()).collect(), mutants.len());
    loop {
        for file in &files {
            let own: Vec<_> = mutants.iter().copied().filter(|(_, mutant)| mutant["file"] == *file).collect();
            fs::write(file, woven(&fs::read_to_string(Path::new(&checkout).join(file)).unwrap(), &own)).unwrap();
        }
        let unviable = unviable();
        if unviable.is_empty() {
            break;
        }
        mutants.retain(|(number, _)| !unviable.contains(number));
    }
    let names = mutants.iter().map(|(number, mutant)| format!("{number} {}\n", mutant["name"].as_str().unwrap()));
    fs::write("woven.txt", names.collect::<String>()).unwrap();
    let (constants, unviable) = (listed.len() - in_functions, in_functions - mutants.len());
    println!(
        "{} mutants: {constants} in constants, {unviable} do not compile, {} are run",
        listed.len(),
        mutants.len()
    );
}
