//! Case files: the inputs of a kernel, and the outputs expected of it.

mod expectation;
mod run;

pub use expectation::{ElementType, Expectation, Mismatch};
pub use run::{CaseResult, run_case};

use std::collections::BTreeSet;

use serde::Deserialize;

use super::world::dispatch::Grid;
use crate::diagnostic::Diagnostic;

const MAX_GROUP_ITEMS: u64 = 1024;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseFile {
    /// May be left out if the object has one kernel.
    pub kernel: Option<String>,
    pub cases: Vec<Case>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "CaseText")]
pub struct Case {
    pub name: String,
    pub grid: Grid,
    pub arguments: Vec<Argument>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "ArgumentText")]
pub enum Argument {
    Value(Vec<u8>),
    /// A pointer to this many bytes of LDS.
    Local(u32),
    Buffer {
        bytes: Vec<u8>,
        expectation: Option<Expectation>,
    },
}

impl Case {
    pub fn has_expectations(&self) -> bool {
        self.arguments.iter().any(|it| matches!(it, Argument::Buffer { expectation: Some(_), .. }))
    }
}

impl CaseFile {
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let mut json = text.trim_start_matches('\u{feff}').to_owned();
        // Comments become spaces, so places stay. One that is left open is reported below.
        _ = json_strip_comments::strip(&mut json);
        serde_json::from_str(&json).map_err(|error| {
            let lines = json.split_inclusive('\n').take(error.line().saturating_sub(1));
            let line_start = text.len() - json.len() + lines.map(str::len).sum::<usize>();
            let start = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            Diagnostic::new(start..text.ceil_char_boundary(start + 1), cause)
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseText {
    name: String,
    global_size: [u32; 3],
    local_size: [u32; 3],
    args: Vec<Argument>,
}

impl TryFrom<CaseText> for Case {
    type Error = String;

    fn try_from(text: CaseText) -> Result<Self, String> {
        let CaseText { name, global_size: size, local_size: group_size, args: arguments } = text;
        let items = group_size.iter().fold(1u64, |items, &size| items.saturating_mul(size.into()));
        let cause = if size.contains(&0) || items == 0 {
            "a size is 0".to_owned()
        } else if items > MAX_GROUP_ITEMS {
            format!("a work-group has more than {MAX_GROUP_ITEMS} work-items")
        } else if size.iter().zip(group_size).any(|(size, group)| !size.is_multiple_of(group)) {
            "`local_size` does not divide `global_size`".to_owned()
        } else {
            return Ok(Self { name, grid: Grid { size, group_size }, arguments });
        };
        Err(format!("in case {name:?}, {cause}"))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ArgumentText {
    value: Option<Hex>,
    local: Option<u32>,
    buffer: Option<Hex>,
    expect: Option<Hex>,
    #[serde(rename = "type")]
    element: Option<ElementType>,
    ulp: Option<u64>,
    abs: Option<f64>,
    #[serde(default)]
    skip: BTreeSet<usize>,
}

impl TryFrom<ArgumentText> for Argument {
    type Error = String;

    fn try_from(text: ArgumentText) -> Result<Self, String> {
        let ArgumentText { value, local, buffer, expect, element, ulp, abs, skip } = text;
        let element = element.unwrap_or(ElementType::U8);
        let expectation = expect.map(|Hex(bytes)| Expectation { bytes, element, ulp, abs, skip });
        match (value, local, buffer, expectation) {
            (Some(Hex(bytes)), None, None, None) => Ok(Self::Value(bytes)),
            (None, Some(bytes), None, None) => Ok(Self::Local(bytes)),
            (None, None, Some(Hex(bytes)), expectation) => {
                expectation.as_ref().map_or(Ok(()), |it| it.check_fits(bytes.len()))?;
                Ok(Self::Buffer { bytes, expectation })
            }
            (.., None, Some(_)) => Err("only a `buffer` can have `expect`".to_owned()),
            _ => Err("an argument has exactly one of `value`, `local` and `buffer`".to_owned()),
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Hex(Vec<u8>);

impl TryFrom<String> for Hex {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits: String = text.split_whitespace().collect();
        hex::decode(digits)
            .map(Self)
            .map_err(|error| format!("bytes are pairs of hex digits: {error}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_argument(argument: &str) -> Result<CaseFile, Diagnostic> {
        CaseFile::parse(&format!(
            "\u{feff}{{\"cases\": [{{\"name\": \"é\", \"global_size\": [4, 1, 1],\r\n\
             \"local_size\": [2, 1, 1], \"args\": [{argument}]}}]}}"
        ))
    }

    #[test]
    fn a_file_may_have_a_byte_order_mark_and_spaced_digits() {
        let file = with_argument(r#"{"value": "0102 03"}"#).unwrap();
        assert!(
            matches!(&file.cases[0].arguments[..], [Argument::Value(bytes)] if bytes == &[1, 2, 3])
        );
    }

    #[test]
    fn comments_are_skipped_and_move_no_place() {
        let comments = "\t// вход \"\r\n/* 输\n入 */ # λ\n";
        assert!(with_argument(&format!(r#"{comments}{{"local": 4}}"#)).is_ok());
        let [plain, commented] =
            ["", comments].map(|it| with_argument(&format!("{it}?")).unwrap_err().span.start);
        assert_eq!(commented, plain + comments.len() as u32);
    }

    #[test]
    fn a_wrong_argument_is_refused_with_its_cause() {
        for (argument, cause) in [
            (r#"{"value": "012"}"#, "pairs of hex digits"),
            (r#"{"value": "01", "local": 4}"#, "exactly one"),
            (r#"{"buffer": "01", "expct": "01"}"#, "unknown field `expct`"),
            (r#"{"buffer": "01", "expect": "0102"}"#, "longer than its buffer"),
            (r#"{"buffer": "0102", "expect": "0102", "type": "f32"}"#, "whole number"),
        ] {
            let message = with_argument(argument).unwrap_err().message;
            assert!(message.contains(cause), "{argument}: {message}");
        }
    }
}
