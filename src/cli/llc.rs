//! Translates llc's spelling of a command line into eggcn's.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// llc's options that take a value, after `=` or as the next word.
const VALUED: [&str; 7] = ["mtriple", "mcpu", "mattr", "march", "filetype", "o", "O"];
/// Those that ask llc to check itself.
const IGNORED: [&str; 2] = ["verify-machineinstrs", "verify-each"];

/// `words` are the arguments after the program's name. Those that mean nothing to llc are kept.
pub fn translate(
    words: Vec<OsString>,
    is_command: impl Fn(&str) -> bool,
) -> Result<Vec<OsString>, String> {
    // A misspelt command is left for clap to correct.
    let is_bare = |word: &str| word.chars().all(char::is_alphabetic) && !Path::new(word).is_file();
    let first = words.first().and_then(|word| word.to_str());
    let has_command = first.is_some_and(|word| is_command(word) || is_bare(word));
    if has_command || !words.iter().any(|word| option(word).is_some()) {
        return Ok(words.into_iter().map(with_two_dashes).collect());
    }
    let mut translated: Vec<OsString> = vec!["compile".into()];
    let (mut input, mut has_output, mut extension) = (None, false, "s");
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let Some((name, value)) = option(&word) else {
            match word.to_string_lossy() {
                text if IGNORED.contains(&text.trim_start_matches('-')) => {}
                text if text == "-O0" => translated.push("-O1".into()),
                text if is_llcs_own(&text) => return Err(format!("`{text}` is not supported")),
                text if text.starts_with('-') && text != "-" => translated.push(word),
                _ if input.is_none() => input = Some(word),
                _ => {
                    return Err(
                        "llc's spelling takes one input, and each option as `--name=value`".into(),
                    );
                }
            }
            continue;
        };
        let value = value.map(OsString::from).or_else(|| words.next());
        let value = value.ok_or_else(|| format!("`-{name}` needs a value"))?;
        match (name, value.to_str()) {
            ("march", Some("amdgcn")) | ("filetype", Some("asm")) => {}
            ("filetype", Some("obj")) => {
                extension = "o";
                translated.push("--emit=obj".into());
            }
            ("march" | "filetype", _) => {
                return Err(format!("`-{name}={}` is not supported", value.display()));
            }
            ("o", _) => {
                has_output = true;
                translated.push(output_flag(&value));
            }
            ("O", Some("0")) => translated.push("-O1".into()),
            ("O", _) => translated.extend(["-O".into(), value]),
            _ => translated.extend([format!("--{name}").into(), value]),
        }
    }
    // Like llc, write beside a named input.
    if let Some(input) = input.as_ref().filter(|input| !has_output && *input != "-") {
        translated.push(output_flag(beside(input.as_ref(), extension).as_ref()));
    }
    translated.push(input.unwrap_or("-".into()));
    Ok(translated)
}

/// A long option with one dash, which clap would take for a run of short ones.
fn is_llcs_own(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|name| {
        name.len() > 1 && name.bytes().take(2).all(|byte| byte.is_ascii_lowercase())
    })
}

/// One word, so that the file's name may start with a dash.
fn output_flag(path: &OsStr) -> OsString {
    ["-o=".as_ref(), path].into_iter().collect()
}

/// Only an extension of IR makes way for that of the output.
fn beside(input: &Path, extension: &str) -> PathBuf {
    match input.extension().is_some_and(|it| it == "ll" || it == "bc") {
        true => input.with_extension(extension),
        false => input.with_added_extension(extension),
    }
}

/// The name of one of llc's options, and the value after its `=`.
fn option(word: &OsString) -> Option<(&'static str, Option<&str>)> {
    let text = word.to_str()?.strip_prefix('-')?;
    let text = text.strip_prefix('-').unwrap_or(text);
    let (name, value) =
        text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
    Some((VALUED.into_iter().find(|&known| known == name)?, value))
}

/// Every command takes `-mcpu`, `-mtriple` and `-mattr` with one dash too.
fn with_two_dashes(word: OsString) -> OsString {
    match (option(&word), word.to_str()) {
        (Some(("mcpu" | "mtriple" | "mattr", _)), Some(text)) if !text.starts_with("--") => {
            format!("-{text}").into()
        }
        _ => word,
    }
}
