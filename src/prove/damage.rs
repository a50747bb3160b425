//! Damaged copies of the built-in rules must be refuted.

use itertools::Itertools;

use super::{Effort, Solver, Verdict, check};
use crate::select::RuleSet;

/// The worst verdict on a family of `text`.
fn verdict(text: &str, family: &str) -> Verdict {
    let (mut set, solver) = (RuleSet::default(), Solver::find());
    set.add("test.rules", text).expect("the rules parse");
    let effort = Effort { gates: 200_000, steps: 4_000_000, ..Effort::thorough(solver.as_ref()) };
    let members = set.rules().filter(|rule| rule.name.split('/').next() == Some(family));
    let verdicts = members.map(|rule| check(&rule, effort).expect("the solver answers").verdict);
    let until_refuted = verdicts.take_while_inclusive(|&verdict| verdict != Verdict::Refuted);
    until_refuted.max().expect("the family exists")
}

fn assert_damage_is_refuted(family: &str, intact: &str, damaged: &str) {
    let set = RuleSet::built_in();
    let rule = set.rules().find(|rule| rule.name.split('/').next() == Some(family));
    let rule = rule.expect("the family is built in");
    let after = &set.files()[rule.file].text[rule.span.start as usize..];
    let entry = after.split("\n\n").next().unwrap_or(after);
    assert!(entry.contains(intact), "`{family}` lacks `{intact}`");
    assert_ne!(check(&rule, Effort::QUICK).expect("no solver is asked").verdict, Verdict::Refuted);
    assert_eq!(
        verdict(&["version 1\nrule ", &entry.replacen(intact, damaged, 1)].concat(), family),
        Verdict::Refuted
    );
}

#[test]
fn an_offset_beyond_its_field_is_refuted() {
    assert_damage_is_refuted("fold_offset", "4095", "4096");
    assert_damage_is_refuted("fold_global", "8191", "8192");
}

#[test]
fn a_dropped_guard_is_refuted() {
    assert_damage_is_refuted("mul24", " && umax(b) <= 0xffffff", "");
    assert_damage_is_refuted("fold_flat", "gfx9 && ", "");
    assert_damage_is_refuted("times_one", "canonical(x)", "1");
    assert_damage_is_refuted("omod", "!ieee && ", "");
}

#[test]
fn swapped_lanes_are_refuted() {
    assert_damage_is_refuted("packed_fma", "(pack b e)", "(pack e b)");
}

#[test]
fn a_dropped_flag_is_refuted() {
    assert_damage_is_refuted("add_zero", "[nsz]", "");
    assert_damage_is_refuted("fold_swizzled_without_wrap", "[nuw]", "");
    assert_damage_is_refuted("contract", "fadd.$T[contract]", "fadd.$T");
}

#[test]
fn only_what_has_reassoc_may_be_regrouped() {
    assert_damage_is_refuted("common_factor", "p@(fmul[reassoc nsz]", "p@(fmul");
    assert_damage_is_refuted("common_factor", "(fadd b c)", "(fadd b a)");
}

#[test]
fn an_equality_may_not_choose() {
    let rule = |arrow| format!("version 1\nrule r: (fmuladd.32 a b c) {arrow} (fma a b c)");
    assert!(verdict(&rule("~>"), "r") <= Verdict::Tested);
    assert_eq!(verdict(&rule("="), "r"), Verdict::Refuted);
    assert_eq!(verdict("version 1\nrule r: (widen.32 x) = (pack x 0)", "r"), Verdict::Refuted);
}

#[test]
fn a_guard_that_never_holds_is_reported() {
    for guard in ["C < 4 && C > 9", "gfx8 && gfx9"] {
        let text = format!("version 1\nrule r: (add.32 x C) = x if {guard}");
        assert_eq!(verdict(&text, "r"), Verdict::Unknown);
    }
}

#[test]
fn two_values_stand_for_all_only_in_an_affine_rule() {
    assert_damage_is_refuted("mul_two_bits", "== 2", "<= 3");
    // Each of these holds for x = 0 and x = 1.
    for body in [
        "(mul.32 x x) = x",
        "(mul.32 x 3) = (mul (and x 1) 3)",
        "(mul.32 x 2) = (shl x x)",
        "(mul.32 x 3) = 0 if ones(x) != 1 && umax(x) != 1",
        "(mul.32 C 3) = {(C & 1) * 3}",
        "(mul.32 y@(add x 0) x) = x",
    ] {
        assert_eq!(verdict(&format!("version 1\nrule r: {body}"), "r"), Verdict::Refuted, "{body}");
    }
}
