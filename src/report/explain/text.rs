//! The explanation as text.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::{Explanation, Instruction};
use crate::select::Need;

const MOST_LINES: usize = 3;
const MOST_LOSERS: usize = 4;

pub struct Text<'a>(pub &'a Explanation<'a>);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for function in &self.0.functions {
            let figures = &function.figures;
            writeln!(
                out,
                "{}: {} cycles, {} instructions, {} VGPRs, {} SGPRs, {} waves",
                function.name.escape_debug(),
                figures.cycles,
                figures.instructions,
                figures.vgprs,
                figures.sgprs,
                figures.waves
            )?;
            for (index, block) in function
                .blocks
                .iter()
                .enumerate()
                .filter(|(_, block)| !block.instructions.is_empty())
            {
                writeln!(out, "\nblock {index}, loop depth {}", block.depth)?;
                for instruction in &block.instructions {
                    self.instruction(out, instruction, &function.account.needs)?;
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Text<'_> {
    fn instruction(
        &self,
        out: &mut Formatter,
        instruction: &Instruction,
        needs: &[Need],
    ) -> fmt::Result {
        write!(out, "  {:<56} {} cycles", instruction.text, instruction.cycles)?;
        if instruction.stall > 0 {
            write!(out, ", stalls {}", instruction.stall)?;
        }
        writeln!(out)?;
        for &line in instruction.lines.iter().take(MOST_LINES) {
            writeln!(out, "      line {line}: {}", self.0.lines[line - 1].trim())?;
        }
        let Some(index) = instruction.need else { return Ok(()) };
        let need = &needs[index as usize];
        let Some(chosen) = need.chosen else { return Ok(()) };
        let winner = &need.alternatives[chosen];
        writeln!(out, "      #{index} {}: {}, cost {}", need.text, winner.text, winner.cost)?;
        if !winner.rules.is_empty() {
            writeln!(out, "      by {}", winner.rules.join(" > "))?;
        }
        let others = need.alternatives.iter().enumerate().filter(|&(index, _)| index != chosen);
        let losers = others
            .filter_map(|(_, loser)| Some((loser.change?, loser)))
            .sorted_by_key(|&(change, _)| change);
        for (change, loser) in losers.take(MOST_LOSERS) {
            let by = loser.rules.last().map(|rule| format!(" (by {rule})")).unwrap_or_default();
            writeln!(out, "      not {}: {change:+} in all{by}", loser.text)?;
            for &other in loser.needs.iter().unique().filter(|it| !winner.needs.contains(it)) {
                writeln!(out, "          with #{other} {}", needs[other].text)?;
            }
        }
        Ok(())
    }
}
