//! The figures of a function in an object.

use crate::cost::{Figures, Model, Step};
use crate::emit::{self, ReadError};
use crate::isa::{Opcode, Target};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    pub figures: Figures,
    /// It calls a function, whose work is not in the figures.
    pub calls: bool,
}

pub fn measure(
    function: &emit::Function,
    target: Target,
    model: &Model,
) -> Result<Measurement, ReadError> {
    let words: Vec<u32> =
        function.code.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
    let (mut decoded, mut position) = (Vec::new(), 0);
    while position < words.len() {
        let (instruction, length) = emit::decode(target, &words[position..]).ok_or_else(|| {
            let (name, offset) = (function.name.escape_debug(), 4 * position);
            ReadError::Damaged(format!(
                "eggcn knows no instruction like that at `{name}`+{offset:#x}"
            ))
        })?;
        decoded.push((position, length, instruction));
        position += length;
    }
    let steps = decoded.iter().map(|(position, length, instruction)| {
        let goal =
            (position + length).checked_add_signed((instruction.modifiers.simm16 as i16).into());
        let index_of = |goal| decoded.binary_search_by_key(&goal, |entry| entry.0).ok();
        let target = goal.filter(|_| instruction.info().branch).and_then(index_of);
        Step { instruction, bytes: 4 * *length as u32, target }
    });
    let config = function.config.as_ref();
    let spills = config.map_or(0, |it| it.spilled_sgprs.saturating_add(it.spilled_vgprs));
    Ok(Measurement {
        figures: Figures { spills, ..Figures::of_steps(&steps.collect::<Vec<_>>(), target, model) },
        calls: decoded.iter().any(|(.., instruction)| instruction.opcode == Opcode::s_swappc_b64),
    })
}

/// The name and figures of each function in an ELF object from any compiler, under the built-in
/// cost model of its processor.
pub fn measure_object(object: &[u8]) -> Result<Vec<(String, Figures)>, ReadError> {
    let emit::Object { target, functions } = emit::read_object(object)?;
    let model = Model::built_in(target);
    let named =
        |it: emit::Function| measure(&it, target, &model).map(|found| (it.name, found.figures));
    functions.into_iter().map(named).collect()
}
