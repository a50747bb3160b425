//! The explanation as one self-contained page, which draws itself from the data inside it.

use super::Explanation;
use crate::report::escape::Html;

pub fn page(explanation: &Explanation) -> String {
    // Without a `<`, no name can end the script element.
    let data = serde_json::json!(explanation).to_string().replace('<', "\\u003c");
    format!(
        include_str!("page.html"),
        title = Html(explanation.file),
        style = include_str!("page.css"),
        data = data,
        script = include_str!("page.js"),
    )
}
