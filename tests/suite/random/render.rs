//! Writes a program as LLVM IR, turning its variables into SSA values.

use std::fmt::Write;

use itertools::Itertools;

use super::program::{Expression, Program, Stage, Statement, Type, Variable};

/// The bytes between the values of one variable in two lanes.
const LANE_STRIDE: usize = 128;
/// The bytes between two variables in the input and output buffers.
const VARIABLE_STRIDE: usize = 64 * LANE_STRIDE;

#[derive(Default)]
struct Block {
    /// Here `?n?` stands for the value of variable `n` on entry.
    lines: Vec<String>,
    /// The last value that the block gives each variable.
    assigned: Vec<(usize, String)>,
    predecessors: Vec<usize>,
}

/// Where a loop's `continue` and `break` go.
#[derive(Clone, Copy)]
struct Loop {
    latch: usize,
    exit: usize,
}

struct Renderer {
    variables: Vec<Variable>,
    blocks: Vec<Block>,
    current: usize,
    exit: usize,
    loops: Vec<Loop>,
    values: usize,
}

pub fn render(program: &Program) -> String {
    let blocks = (0..2).map(|_| Block::default()).collect();
    let mut renderer = Renderer {
        variables: program.variables.clone(),
        blocks,
        current: 0,
        exit: 1,
        loops: Vec::new(),
        values: 0,
    };
    renderer.body(&program.body);
    renderer.jump(renderer.exit);
    renderer.current = renderer.exit;
    for &variable in &program.outputs {
        renderer.store(variable);
    }
    if program.stage == Stage::Pixel {
        renderer.line("call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %i, float poison, float poison, float poison, i1 true, i1 true)");
    }
    renderer.line("ret void");
    let body = renderer.finish(program.variables.len());
    let denormals =
        if program.flushes_denormals { "preserve-sign,preserve-sign" } else { "ieee,ieee" };
    let budget = program.budget.map_or(String::new(), |[sgprs, vgprs]| {
        format!(" \"amdgpu-num-sgpr\"=\"{sgprs}\" \"amdgpu-num-vgpr\"=\"{vgprs}\"")
    });
    let attributes = format!(
        "\"amdgpu-flat-work-group-size\"=\"1,64\" \"denormal-fp-math-f32\"=\"{denormals}\"{budget}"
    );
    format!(
        "{} {attributes} {{\nb0:\n{}{body}}}\n",
        header(program.stage, &body),
        prologue(program.stage, &body)
    )
}

fn header(stage: Stage, body: &str) -> String {
    let pointers = |more| {
        format!(
            "ptr addrspace(1) {more}noalias align 16 %in, ptr addrspace(1) {more}noalias align 16 %out"
        )
    };
    let shader = || {
        pointers("inreg ")
            + ", <4 x i32> inreg %table, <4 x i32> inreg %buffer, <8 x i32> inreg %image"
    };
    let (system, convention, parameters) = match stage {
        Stage::Kernel => ("amdhsa", "amdgpu_kernel ", pointers("")),
        Stage::Function => ("amdhsa", "", pointers("")),
        Stage::Compute => ("amdpal", "amdgpu_cs ", shader()),
        Stage::Pixel => {
            ("amdpal", "amdgpu_ps ", shader() + ", i32 inreg %primitive, <2 x float> %ij")
        }
    };
    let lds = if body.contains("%local") {
        "@lds = addrspace(3) global [8192 x i8] poison, align 16\n\n"
    } else {
        ""
    };
    format!(
        "target triple = \"amdgcn-amd-{system}\"\n\n{lds}define {convention}void @random({parameters})"
    )
}

/// Defines those of the names that operations take for granted which the body uses.
fn prologue(stage: Stage, body: &str) -> String {
    let id = match stage {
        Stage::Kernel => "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        _ => {
            "%id.low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)\n  %id = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %id.low)"
        }
    };
    let parts = [
        ("", id),
        ("", "%base = shl i32 %id, 7"),
        ("%lane", "%lane = getelementptr i8, ptr addrspace(1) %in, i32 %base"),
        ("", "%own = getelementptr i8, ptr addrspace(1) %out, i32 %base"),
        ("%flat", "%flat = addrspacecast ptr addrspace(1) %own to ptr"),
        (
            "%array",
            "%array = alloca [8 x i32], align 4, addrspace(5)\n  store <8 x i32> splat (i32 9), ptr addrspace(5) %array, align 4",
        ),
        ("%i,", "%i = extractelement <2 x float> %ij, i32 0"),
        ("%j,", "%j = extractelement <2 x float> %ij, i32 1"),
        (
            "%private",
            "%private = alloca [128 x i8], align 16, addrspace(5)\n  store <32 x i32> splat (i32 5), ptr addrspace(5) %private, align 16",
        ),
        (
            "%local",
            "%local = getelementptr i8, ptr addrspace(3) @lds, i32 %base\n  store <32 x i32> splat (i32 3), ptr addrspace(3) %local, align 16",
        ),
    ];
    parts
        .iter()
        .filter(|(name, _)| body.contains(name))
        .map(|(_, code)| format!("  {code}\n"))
        .join("")
}

impl Renderer {
    fn line(&mut self, line: impl Into<String>) {
        self.blocks[self.current].lines.push(line.into());
    }

    fn value(&mut self, instruction: &str) -> String {
        self.values += 1;
        self.line(format!("%t{} = {instruction}", self.values));
        format!("%t{}", self.values)
    }

    fn block(&mut self) -> usize {
        self.blocks.push(Block::default());
        self.blocks.len() - 1
    }

    fn label(&mut self, target: usize) -> String {
        self.blocks[target].predecessors.push(self.current);
        format!("label %b{target}")
    }

    fn jump(&mut self, target: usize) {
        let label = self.label(target);
        self.line(format!("br {label}"));
    }

    fn branch(&mut self, condition: &str, targets: [usize; 2]) {
        let [taken, other] = targets.map(|target| self.label(target));
        self.line(format!("br i1 {condition}, {taken}, {other}"));
    }

    fn read(&self, variable: usize) -> String {
        self.blocks[self.current].last_value(variable).unwrap_or_else(|| format!("?{variable}?"))
    }

    fn assign(&mut self, variable: usize, value: String) {
        self.blocks[self.current].assigned.push((variable, value));
    }

    fn expression(&mut self, expression: &Expression) -> String {
        let (code, operands) = match expression {
            Expression::Variable(variable) => return self.read(*variable),
            Expression::Constant(text) => return text.clone(),
            Expression::Operation { code, operands, .. } => (code, operands),
        };
        let mut names: Vec<_> = operands
            .iter()
            .enumerate()
            .map(|(index, it)| (format!("${index}"), self.expression(it)))
            .collect();
        let mut value = String::new();
        for (index, step) in code.split("; ").enumerate() {
            let step =
                names.iter().fold(step.to_owned(), |step, (name, value)| step.replace(name, value));
            if step.starts_with("store") || step.starts_with("call void") {
                self.line(step);
            } else {
                value = self.value(&step);
                names.push((format!("#{index}"), value.clone()));
            }
        }
        value
    }

    fn body(&mut self, body: &[Statement]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    /// Fills `block` with a body, and goes on to `next`.
    fn arm(&mut self, block: usize, body: &[Statement], next: usize) {
        self.current = block;
        self.body(body);
        self.jump(next);
        self.current = next;
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Assign(variable, value) => {
                let value = self.expression(value);
                self.assign(*variable, value);
            }
            Statement::Effect(effect) => drop(self.expression(effect)),
            Statement::If(condition, then, otherwise) => {
                let (condition, first) = (self.expression(condition), self.block());
                let second = (!otherwise.is_empty()).then(|| self.block());
                let join = self.block();
                self.branch(&condition, [first, second.unwrap_or(join)]);
                self.arm(first, then, join);
                if let Some(second) = second {
                    self.arm(second, otherwise, join);
                }
            }
            Statement::Switch(value, arms) => self.switch(value, arms),
            Statement::Loop(trips, body) => {
                let trips = self.expression(trips);
                let last = self.value(&format!("and i32 {trips}, 3"));
                self.repeat(&last, None, [body, &[]]);
            }
            Statement::Irreducible(condition, first, second) => {
                let condition = self.expression(condition);
                self.repeat("1", Some(&condition), [first, second]);
            }
            Statement::Break(condition, level) | Statement::Continue(condition, level) => {
                let target = match (self.loops.iter().rev().nth(*level), statement) {
                    (Some(outer), Statement::Continue(..)) => outer.latch,
                    (Some(outer), _) => outer.exit,
                    (None, _) => self.exit,
                };
                let (condition, next) = (self.expression(condition), self.block());
                self.branch(&condition, [target, next]);
                self.current = next;
            }
        }
    }

    fn switch(&mut self, value: &Expression, arms: &[Vec<Statement>]) {
        let value = self.expression(value);
        let selector = self.value(&format!("and i32 {value}, 3"));
        let blocks = arms.iter().map(|_| self.block()).collect_vec();
        let labels = blocks.iter().map(|&block| self.label(block)).collect_vec();
        let cases = labels[1..]
            .iter()
            .zip(0..)
            .map(|(label, case)| format!("i32 {case}, {label}"))
            .join(" ");
        self.line(format!("switch i32 {selector}, {} [ {cases} ]", labels[0]));
        let join = self.block();
        for (block, arm) in blocks.into_iter().zip(arms) {
            self.arm(block, arm, join);
        }
    }

    /// A loop whose counter runs from 0 to `last`, entered at its second part where `side` holds.
    fn repeat(&mut self, last: &str, side: Option<&str>, parts: [&[Statement]; 2]) {
        let counter = self.variables.len();
        self.variables.push(Variable { ty: Type::I32, is_uniform: true });
        self.assign(counter, "0".to_owned());
        let (header, middle) = (self.block(), side.map(|_| self.block()));
        let (latch, exit) = (self.block(), self.block());
        match side.zip(middle) {
            Some((side, middle)) => self.branch(side, [middle, header]),
            None => self.jump(header),
        }
        self.loops.push(Loop { latch, exit });
        self.arm(header, parts[0], middle.unwrap_or(latch));
        if let Some(middle) = middle {
            self.arm(middle, parts[1], latch);
        }
        self.loops.pop();
        let count = self.read(counter);
        let (more, next) = (
            self.value(&format!("icmp ult i32 {count}, {last}")),
            self.value(&format!("add i32 {count}, 1")),
        );
        self.assign(counter, next);
        self.branch(&more, [header, exit]);
        self.current = exit;
    }

    fn store(&mut self, variable: usize) {
        let (mut ty, mut value) = (self.variables[variable].ty, self.read(variable));
        if ty == Type::BOOL {
            (ty, value) = (Type::I32, self.value(&format!("zext i1 {value} to i32")));
        }
        let offset = VARIABLE_STRIDE * (variable + 1);
        let address = self.value(&format!("getelementptr i8, ptr addrspace(1) %own, i32 {offset}"));
        self.line(format!("store {ty} {value}, ptr addrspace(1) {address}, align 16"));
    }

    fn first_value(&self, variable: usize) -> String {
        let Variable { ty, is_uniform } = self.variables[variable];
        let (base, offset) = if is_uniform {
            ("%in", 32 * variable)
        } else {
            ("%lane", VARIABLE_STRIDE * (variable + 1))
        };
        let address =
            format!("  %p{variable} = getelementptr i8, ptr addrspace(1) {base}, i32 {offset}\n");
        let load = |name, ty| {
            format!("  %{name}{variable} = load {ty}, ptr addrspace(1) %p{variable}, align 16\n")
        };
        match ty {
            Type::BOOL => {
                address
                    + &load("w", Type::I32)
                    + &format!("  %v{variable} = trunc i32 %w{variable} to i1\n")
            }
            _ => address + &load("v", ty),
        }
    }

    /// The value of each variable on entry to each block. A phi is named after both.
    fn entry_values(&self, inputs: usize) -> Vec<Vec<Option<String>>> {
        let mut entries = vec![vec![None; self.variables.len()]; self.blocks.len()];
        entries[0] = (0..self.variables.len())
            .map(|it| Some(if it < inputs { format!("%v{it}") } else { "0".to_owned() }))
            .collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (block, variable) in
                (1..self.blocks.len()).cartesian_product(0..self.variables.len())
            {
                let phi = format!("%v{variable}.{block}");
                let incoming = self.blocks[block]
                    .predecessors
                    .iter()
                    .filter_map(|&it| self.exit_value(&entries, it, variable));
                let value = match incoming.unique().at_most_one() {
                    Ok(only) if entries[block][variable].as_ref() != Some(&phi) => only,
                    _ => Some(phi),
                };
                changed |= value != entries[block][variable];
                entries[block][variable] = value;
            }
        }
        entries
    }

    fn exit_value(
        &self,
        entries: &[Vec<Option<String>>],
        block: usize,
        variable: usize,
    ) -> Option<String> {
        let Some(value) = self.blocks[block].last_value(variable) else {
            return entries[block][variable].clone();
        };
        match value.strip_prefix('?') {
            Some(copied) => {
                entries[block][copied.trim_end_matches('?').parse::<usize>().ok()?].clone()
            }
            None => Some(value),
        }
    }

    fn finish(&self, inputs: usize) -> String {
        let entries = self.entry_values(inputs);
        let mut text = String::new();
        for block in [0].into_iter().chain(2..self.blocks.len()).chain([self.exit]) {
            if block != 0 {
                writeln!(text, "b{block}:").unwrap();
            }
            let value = |variable: usize| {
                entries[block][variable].as_deref().expect("every block is reachable")
            };
            for variable in
                (0..self.variables.len()).filter(|&it| value(it) == format!("%v{it}.{block}"))
            {
                let incoming = self.blocks[block].predecessors.iter().map(|&from| {
                    format!(
                        "[ {}, %b{from} ]",
                        self.exit_value(&entries, from, variable).unwrap_or_default()
                    )
                });
                writeln!(
                    text,
                    "  {} = phi {} {}",
                    value(variable),
                    self.variables[variable].ty,
                    incoming.format(", ")
                )
                .unwrap();
            }
            for line in &self.blocks[block].lines {
                let line = line.split('?').enumerate().map(|(index, part)| {
                    if index % 2 == 1 { value(part.parse().unwrap()) } else { part }
                });
                writeln!(text, "  {}", line.format("")).unwrap();
            }
        }
        let used: Vec<_> = text
            .split([' ', ',', '\n', ')'])
            .filter_map(|word| word.strip_prefix("%v")?.parse().ok())
            .sorted()
            .dedup()
            .collect();
        used.into_iter().map(|variable| self.first_value(variable)).join("") + &text
    }
}

impl Block {
    fn last_value(&self, variable: usize) -> Option<String> {
        self.assigned
            .iter()
            .rfind(|(assigned, _)| *assigned == variable)
            .map(|(_, value)| value.clone())
    }
}
