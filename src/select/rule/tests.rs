//! What the rule parser takes and refuses.

use crate::select::RuleSet;

/// The message for a faulty file, and the text that it points at.
fn fault(text: &str) -> (String, &str) {
    let error = RuleSet::default().add("test.rules", text).unwrap_err();
    (error.message, &text[error.span.start as usize..error.span.end as usize])
}

fn names(text: &str) -> Vec<String> {
    let mut set = RuleSet::default();
    set.add("test.rules", text).unwrap();
    set.rules().map(|rule| rule.name).collect()
}

#[test]
fn built_in_files_pass_the_checks_of_a_users_file() {
    let built_in = RuleSet::built_in();
    let mut added = RuleSet::default();
    for file in built_in.files() {
        if let Err(error) = added.add(&file.name, &file.text) {
            panic!("{}", error.render(&file.name, &file.text));
        }
    }
    let mut names: Vec<String> = added.rules().map(|rule| rule.name).collect();
    assert_eq!(names.len(), built_in.rules().count());
    names.sort();
    let repeated: Vec<_> = names.windows(2).filter(|pair| pair[0] == pair[1]).collect();
    assert!(repeated.is_empty(), "{repeated:?}");
}

#[test]
fn a_family_has_a_rule_for_each_combination() {
    let text = "version 1\nrule unit for OP U in (add 0) (mul 1) for T in 16 32: ($OP.$T x $U) = x";
    assert_eq!(names(text), ["unit/add/16", "unit/mul/16", "unit/add/32", "unit/mul/32"]);
}

#[test]
fn files_are_read_however_they_were_saved() {
    let text = "\u{feff}# правило\r\nversion 1\r\n\trule\tunit:\r\n\t(add.32 x 0) = x # 零";
    assert_eq!(names(text), ["unit"]);
}

#[test]
fn faults_are_named_and_placed() {
    let cases = [
        ("(add.32 x 0) = y", "`y` is not a variable of the left side", "y"),
        ("(add x 0) = x", "the width of `add` is not clear here", "add"),
        ("(ad.32 x 0) = x", "unknown operation `ad.32`", "ad.32"),
        ("(add.32 x) = x", "`add.32` takes 2 operands and then `)`", "add.32"),
        ("(add.16 x 65536) = x", "`65536` does not fit in 16 bits", "65536"),
        ("(add.32 x y) = (lo.32 x)", "`lo.32` gives 16 bits, but 32 are needed here", "lo.32"),
        ("(add.32 x y) = x if y == 0", "`y` need not be a constant", "y"),
        ("(add.32 x 0) = x if", "expected an expression, but the rule ends here", ""),
        (
            "(add.32 x y) = (s_barrier)",
            "`s_barrier` is not an operation on the values of one lane",
            "s_barrier",
        ),
        (
            "(fadd.32[nsz] x 0.0) = x",
            "a flag lets one expression replace another, but does not make them equal",
            "fadd.32",
        ),
    ];
    for (body, message, place) in cases {
        assert_eq!(fault(&format!("version 1\nrule r: {body}\n")), (message.to_owned(), place));
    }
}

#[test]
fn a_fault_in_a_parameter_points_at_its_value() {
    let (_, place) = fault("version 1\nrule r for OP in add bogus: (add.32 x y) = ($OP x y)");
    assert_eq!(place, "bogus");
}

#[test]
fn the_version_is_checked() {
    assert_eq!(fault("rule r: (add.32 x 0) = x").0, "a rule file begins with `version 1`");
    assert_eq!(fault("version 2\n").0, "this eggcn reads rule files of version 1");
}

#[test]
fn deep_nesting_is_refused() {
    let text = format!("version 1\nrule r: (not.32 x) = {}x", "(not ".repeat(100_000));
    assert_eq!(fault(&text).0, "a rule may nest 48 deep at most");
}

#[test]
fn a_glob_disables_whole_families() {
    let mut set = RuleSet::default();
    set.add(
        "test.rules",
        "version 1\nrule a for T in 16 32: (add.$T x 0) = x\nrule b: (sub.32 x 0) = x",
    )
    .unwrap();
    assert_eq!(set.disable(&glob::Pattern::new("a").unwrap()), 2);
    assert_eq!(set.rules().map(|rule| rule.name).collect::<Vec<_>>(), ["b"]);
}
