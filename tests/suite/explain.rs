//! `eggcn explain`

use serde_json::Value;

use crate::support::Folder;

const TINT: &str = include_str!("../../examples/tint.ll");

fn explain(source: &str, format: &str) -> String {
    Folder::with(&[("a.ll", source)])
        .run(&format!("eggcn explain a.ll --mcpu gfx900 --format {format}"))
        .output()
}

#[test]
fn text_gives_the_lines_the_rules_and_the_losers() {
    let text = explain(TINT, "text");
    let mad = text.split_once("  v_mad_f32 v").unwrap().1;
    let details: Vec<_> =
        mad.lines().skip(1).take_while(|line| line.starts_with("      ")).collect();
    for wanted in
        ["%red.tinted = fmul", "%red.lifted = fadd", "by mad/32 > clamp_by_med3", "not v_med3_f32"]
    {
        assert!(
            details.iter().any(|line| line.contains(wanted)),
            "`{wanted}` is not in {details:#?}"
        );
    }
}

#[test]
fn values_go_by_their_names_in_the_ir() {
    let source = "define i32 @f(i32 inreg %a, i32 %b) {\n%sum = add i32 %a, %b\nret i32 %sum\n}";
    let picture = explain(source, "dot");
    for wanted in ["(%sum) add.32 in a VGPR", "(%a) a given value in an SGPR"] {
        assert!(picture.contains(wanted), "`{wanted}` is not in {picture}");
    }
}

#[test]
fn json_is_a_closed_problem_whose_chosen_nodes_cost_what_stats_say() {
    let graph: Value = serde_json::from_str(&explain(TINT, "json")).unwrap();
    let node = |id: &Value| &graph["nodes"][id.as_str().unwrap()];
    for each in graph["nodes"].as_object().unwrap().values() {
        assert!(each["children"].as_array().unwrap().iter().all(|child| node(child).is_object()));
    }
    let chosen: Vec<&Value> = graph["chosen"].as_array().unwrap().iter().map(node).collect();
    for root in graph["root_eclasses"].as_array().unwrap() {
        assert!(chosen.iter().any(|each| each["eclass"] == *root));
    }
    let stats =
        Folder::with(&[("a.ll", TINT)]).run("eggcn compile a.ll --mcpu gfx900 -o a.s --stats json");
    let stats: Value = serde_json::from_str(&stats.output()).unwrap();
    let cost: f64 = chosen.iter().map(|each| each["cost"].as_f64().unwrap()).sum();
    assert_eq!(Some(cost), stats["functions"][0]["cost"].as_f64());
}

#[test]
fn names_stay_text_in_pages_and_pictures() {
    let source = TINT.replace("@tint", "@\"</script><b>&\\22\"");
    let page = explain(&source, "html");
    assert_eq!(page.matches("</script>").count(), 2);
    let data = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    assert_eq!(
        serde_json::from_str::<Value>(data).unwrap()["functions"][0]["name"],
        "</script><b>&\""
    );
    assert!(explain(&source, "dot").contains("label=<&#60;/script&#62;&#60;b&#62;&#38;"));
}
