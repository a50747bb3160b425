//! The extraction problem in the JSON format of extraction-gym.

use itertools::Itertools;
use serde_json::{Map, json};

use super::Explanation;

/// A class is `FUNCTION.NEED`, and a node `FUNCTION.NEED.ALTERNATIVE`, all by number. A child
/// names any node of its class. `chosen` lists the nodes that eggcn extracted.
pub fn json(explanation: &Explanation) -> String {
    let (mut nodes, mut roots, mut chosen) = (Map::new(), Vec::new(), Vec::new());
    for (number, function) in explanation.functions.iter().enumerate() {
        for (index, need) in function.account.needs.iter().enumerate() {
            let class = format!("{number}.{index}");
            for (row, alternative) in need.alternatives.iter().enumerate() {
                let children: Vec<_> =
                    alternative.needs.iter().map(|child| format!("{number}.{child}.0")).collect();
                let (op, cost) = (&alternative.text, alternative.cost as f64);
                let node = json!({ "op": op, "children": children, "eclass": class, "cost": cost });
                nodes.insert(format!("{class}.{row}"), node);
            }
            chosen.extend(need.chosen.map(|row| format!("{class}.{row}")));
        }
        roots.extend(function.account.roots.iter().unique().map(|root| format!("{number}.{root}")));
    }
    format!("{:#}\n", json!({ "nodes": nodes, "root_eclasses": roots, "chosen": chosen }))
}
