//! Makes a program from a seed.

use fastrand::Rng;
use itertools::Itertools;

use super::operations::*;
use super::program::{Expression, Program, Scalar, Stage, Statement, Type, Variable};

type Operations = &'static [&'static str];

/// What is known of the place where a statement stands.
#[derive(Clone, Copy)]
struct Place {
    depth: u32,
    loops: usize,
    /// No divergent branch encloses it.
    is_uniform: bool,
}

struct Generator {
    random: Rng,
    stage: Stage,
    types: Vec<Type>,
    variables: Vec<Variable>,
    statements_left: u32,
    /// The chance of a control-flow statement, and of a memory access, in percent.
    branchiness: u32,
    memory: u32,
    assigned: Vec<usize>,
}

pub fn generate(seed: u64) -> Program {
    let mut random = Rng::with_seed(seed);
    let stage = [Stage::Kernel, Stage::Function, Stage::Compute, Stage::Pixel][random.usize(..4)];
    let has_pressure = random.u32(..40) == 0;
    let mut types = vec![Type::I32, Type::BOOL];
    types.extend((stage == Stage::Pixel).then_some(Type::FLOAT));
    types.extend((0..random.u32(..4)).map(|_| random_type(&mut random)));
    let mut generator = Generator {
        stage,
        types,
        variables: Vec::new(),
        statements_left: if has_pressure { 60 } else { random.u32(2..20) },
        branchiness: [0, 15, 30, 45][random.usize(..4)],
        memory: [0, 5, 20, 40][random.usize(..4)],
        assigned: Vec::new(),
        random,
    };
    let mut body = Vec::new();
    while generator.statements_left > 0 || generator.assigned.is_empty() {
        body.push(generator.statement(Place { depth: 0, loops: 0, is_uniform: true }));
    }
    let Generator { mut random, mut variables, assigned: mut outputs, .. } = generator;
    if has_pressure {
        // These are loaded first and stored last.
        let (ty, uniform_share) = (Type { scalar: Scalar::Int(32), length: 4 }, random.u32(..=4));
        for _ in 0..random.u32(10..80) {
            outputs.push(variables.len());
            variables.push(Variable { ty, is_uniform: random.u32(..4) < uniform_share });
        }
    }
    let outputs = outputs.into_iter().unique().collect();
    let flushes_denormals = random.bool();
    let budget = (random.u32(..3) == 0).then(|| [random.u32(32..48), random.u32(16..24)]);
    Program { stage, flushes_denormals, budget, variables, body, outputs }
}

fn random_type(random: &mut Rng) -> Type {
    use Scalar::*;
    let scalar = match random.u32(..32) {
        0..3 => Int(8),
        3..7 => Int(16),
        7..9 => Int(32),
        9..14 => Int(64),
        14..16 => Int([5, 24, 33, 48, 96, 128][random.usize(..6)]),
        16..21 => Half,
        21..28 => Float,
        28..31 => Double,
        _ => BFloat,
    };
    let ty = Type::of(scalar);
    let can_be_vector = ty.bits().is_power_of_two() && ty.bits() <= 64;
    Type {
        scalar,
        length: if can_be_vector { [1, 1, 1, 1, 2, 2, 3, 4][random.usize(..8)] } else { 1 },
    }
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn some_type(&mut self) -> Type {
        self.types[self.random.usize(..self.types.len())]
    }

    fn body(&mut self, place: Place) -> Vec<Statement> {
        let count = self.random.u32(..4).min(self.statements_left + 1);
        (0..count).map(|_| self.statement(place)).collect()
    }

    fn statement(&mut self, place: Place) -> Statement {
        self.statements_left = self.statements_left.saturating_sub(1);
        if place.depth < 4 && self.chance(self.branchiness) {
            return self.control(place);
        }
        let (stage, ty, is_uniform) = (self.stage, self.some_type(), self.chance(30));
        if self.stage == Stage::Pixel && self.chance(6) {
            return Statement::Effect(self.operation(DISCARD, [Type::BOOL; 2], 2, false));
        }
        if ty != Type::BOOL && self.chance(self.memory) {
            let stores = match stage {
                Stage::Compute | Stage::Pixel if is_dwords(ty) && self.chance(40) => BUFFER_STORE,
                _ if ty == Type::I32 && self.chance(20) => ARRAY_STORE,
                _ if self.chance(8) => BLOCK_STORE,
                _ => STORE,
            };
            return Statement::Effect(self.operation(stores, [ty; 2], 2, is_uniform));
        }
        let special = match (ty, self.stage) {
            (Type::FLOAT, Stage::Pixel) if place.is_uniform && self.chance(40) => Some(SAMPLE),
            (_, Stage::Pixel) => None,
            (Type::I32, _) if place.loops == 0 && self.chance(5) => Some(CROSS_LANE),
            _ if is_atomic(ty) && self.chance(self.memory / 2) => Some(ATOMIC),
            _ => None,
        };
        let depth = self.random.u32(1..4);
        let value = match special {
            Some(operations) => self.operation(operations, [ty; 2], depth, is_uniform),
            None => self.expression(ty, depth, is_uniform),
        };
        let variable = self.variable(ty, is_uniform, true);
        self.assigned.push(variable);
        Statement::Assign(variable, value)
    }

    fn control(&mut self, place: Place) -> Statement {
        let is_uniform = self.chance(40);
        let inner =
            Place { depth: place.depth + 1, is_uniform: place.is_uniform && is_uniform, ..place };
        let in_loop = Place { loops: place.loops + 1, ..inner };
        let kind = self.random.u32(..16);
        let ty = if let 6..=10 = kind { Type::I32 } else { Type::BOOL };
        let condition = self.expression(ty, 1, is_uniform);
        let level = self.random.usize(..place.loops.max(1));
        match kind {
            6 => Statement::Switch(
                condition,
                (0..self.random.u32(2..5)).map(|_| self.body(inner)).collect(),
            ),
            7..=10 if place.loops < 3 => Statement::Loop(condition, self.body(in_loop)),
            7..=10 => Statement::Switch(condition, vec![self.body(inner), Vec::new()]),
            11 if place.loops < 3 => {
                Statement::Irreducible(condition, self.body(in_loop), self.body(in_loop))
            }
            12 | 13 if place.loops > 0 => Statement::Break(condition, level),
            14 if place.loops > 0 => Statement::Continue(condition, level),
            15 => Statement::Break(condition, place.loops),
            0..3 => Statement::If(condition, self.body(inner), Vec::new()),
            _ => Statement::If(condition, self.body(inner), self.body(inner)),
        }
    }

    /// A uniform one if `is_uniform`; otherwise any, unless it is to be `assigned`.
    fn variable(&mut self, ty: Type, is_uniform: bool, assigned: bool) -> usize {
        let is_uniform = is_uniform || !assigned && self.chance(25);
        let fits = |variable: &Variable| variable.ty == ty && variable.is_uniform == is_uniform;
        let known: Vec<_> = self.variables.iter().positions(fits).collect();
        if self.random.usize(..=2 * known.len()) > 0 {
            return self.pick(&known);
        }
        self.variables.push(Variable { ty, is_uniform });
        self.variables.len() - 1
    }

    fn expression(&mut self, ty: Type, depth: u32, is_uniform: bool) -> Expression {
        if depth == 0 && (ty.bits() > 1 || ty.length == 1 && self.chance(50)) {
            return match self.chance(15) {
                true => Expression::Constant(self.constant(ty)),
                false => Expression::Variable(self.variable(ty, is_uniform, false)),
            };
        }
        let other = ty.with(self.some_type().scalar);
        let (operations, other) = match self.random.u32(..16) {
            _ if ty.bits() == 1 => self.boolean(ty, other, depth),
            _ if self.chance(self.memory) => (self.loads(ty), ty),
            0 => (ANY, ty),
            1..4 => conversions(ty, other).map_or((ANY, ty), |operations| (operations, other)),
            4 if ty.length > 1 => (VECTOR, ty),
            4 | 5 => self.reshape(ty),
            _ => (self.arithmetic(ty), ty),
        };
        self.operation(operations, [ty, other], depth, is_uniform)
    }

    fn boolean(&mut self, ty: Type, other: Type, depth: u32) -> (Operations, Type) {
        match other.scalar {
            Scalar::Int(1) if depth > 0 => (self.pick(&[BOOLEAN, BOOLEAN, ANY]), ty),
            Scalar::Int(1) => (COMPARE_INTEGERS, ty.with(Scalar::Int(32))),
            Scalar::Int(bits) if ty.length > 1 && !is_element(bits) => {
                (COMPARE_INTEGERS, ty.with(Scalar::Int(16)))
            }
            Scalar::Int(_) => (COMPARE_INTEGERS, other),
            _ => (COMPARE_FLOATS, other),
        }
    }

    fn loads(&mut self, ty: Type) -> Operations {
        let stage = self.stage;
        match stage {
            Stage::Compute | Stage::Pixel if is_dwords(ty) && self.chance(40) => BUFFER_LOAD,
            _ if ty == Type::I32 && self.chance(20) => ARRAY_LOAD,
            _ => self.pick(&[LOAD, LOAD, LOAD_PAIR, SHARED_LOAD]),
        }
    }

    /// Makes a value from one of another shape.
    fn reshape(&mut self, ty: Type) -> (Operations, Type) {
        let (bits, scalar) = (ty.bits() * ty.length, Scalar::Int(self.pick(&[8, 16, 32])));
        let length = bits / Type::of(scalar).bits();
        let is_regular = is_element(ty.bits());
        if is_regular && ty.length == 1 && self.chance(50) {
            let operations = if ty.is_float() || self.chance(70) { EXTRACT } else { REDUCE };
            (operations, Type { length: self.random.u32(2..5), ..ty })
        } else if is_regular
            && (1..=4).contains(&length)
            && length * Type::of(scalar).bits() == bits
        {
            (BITCAST, Type { scalar, length })
        } else {
            (self.arithmetic(ty), ty)
        }
    }

    fn arithmetic(&mut self, ty: Type) -> Operations {
        match (ty.scalar, self.random.u32(..20)) {
            (_, 0..3) if ty == Type::I32 => DWORD,
            (Scalar::Int(..=64), 3) => DIVISION,
            (Scalar::Int(bits), 4) if bits % 16 == 0 => BYTE_SWAP,
            (Scalar::Int(_), _) => INTEGER,
            (_, 0..2) if ty == Type::FLOAT => SINGLE,
            (_, 2) if ty == Type::FLOAT && matches!(self.stage, Stage::Pixel | Stage::Compute) => {
                SAMPLE_LEVEL
            }
            (_, 3) if ty == Type::FLOAT && self.stage == Stage::Pixel => INTERPOLATE,
            (Scalar::BFloat, _) | (_, ..13) => FLOAT,
            _ => NATIVE_FLOAT,
        }
    }

    /// Fills in the placeholders of one of the operations.
    fn operation(
        &mut self,
        operations: Operations,
        [ty, other]: [Type; 2],
        depth: u32,
        is_uniform: bool,
    ) -> Expression {
        let mut rest = self.pick(operations).to_owned();
        if rest.contains("{align}") {
            rest = self.place_access(&rest, ty);
        }
        let (mut code, mut names, mut operands) = (String::new(), Vec::new(), Vec::new());
        while let Some((before, after)) = rest.split_once('{') {
            let (name, after) = after.split_once('}').expect("a placeholder is closed");
            code += before;
            code += &match operand_type(name, ty, other) {
                Some(operand_type) => {
                    if !names.iter().any(|known| known == name) {
                        names.push(name.to_owned());
                        let depth = self.random.u32(..depth.max(1));
                        operands.push(self.expression(operand_type, depth, is_uniform));
                    }
                    format!("${}", names.iter().take_while(|&known| known != name).count())
                }
                None => self.fill(name, ty, other),
            };
            rest = after.to_owned();
        }
        Expression::Operation { ty, code: code + &rest, operands }
    }

    /// Chooses the memory, the alignment and the offset of an access.
    fn place_access(&mut self, code: &str, ty: Type) -> String {
        let memories = [("%own", 1), ("%own", 1), ("%private", 5), ("%flat", 0), ("%local", 3)];
        let (base, space) = match self.stage {
            Stage::Kernel => self.pick(&memories),
            Stage::Function => self.pick(&memories[..4]),
            Stage::Compute => self.pick(&[memories[0], memories[2], memories[4]]),
            Stage::Pixel => self.pick(&memories[..3]),
        };
        let align = self.pick(&[1, 2, 4, 4, 4, 8, 16, 16]);
        let size = (ty.bits().div_ceil(8) * ty.length).next_power_of_two();
        let index = if self.chance(40) { "and i32 {i}, 16" } else { "add i32 0, 0" };
        let offset = align * self.random.u32(..=(48 / align).min(8));
        let address = format!(
            "{index}; add {{|nuw}} i32 #0, {offset}; getelementptr {{|inbounds}} i8, {{P}} {base}, i32 #1"
        );
        code.replace("{address}", &address)
            .replace("{P}", &format!("ptr addrspace({space})"))
            .replace("{space}", &format!("p{space}"))
            .replace("{offset}", &offset.to_string())
            .replace("{align}", &align.to_string())
            .replace("{element_align}", &align.min(size).to_string())
    }

    fn fill(&mut self, name: &str, ty: Type, other: Type) -> String {
        let booleans = ty.with(Scalar::Int(1));
        match name {
            "T" => ty.to_string(),
            "U" => other.to_string(),
            "E" => Type::of(ty.scalar).to_string(),
            "B" => booleans.to_string(),
            "M" => ty.mangled(),
            "N" => other.mangled(),
            "pair" => format!("{{ {ty}, {booleans} }}"),
            "k" => self.constant(ty),
            "s" => splat(ty, self.random.u32(..ty.bits())),
            "m" => splat(ty, (1 << ty.bits().ilog2()) - 1),
            "one" => splat(ty, if ty.is_float() { "1.0" } else { "1" }),
            "two" => splat(ty, 2),
            "ones" => splat(ty, -1),
            "divisor" => splat(ty, self.pick(&[2, 3, 4, 5, 7, 10, 13, -3, -8])),
            "index" => self.random.u32(..ty.length).to_string(),
            "length" => ty.length.to_string(),
            "dword_offset" => (4 * self.random.u32(..12)).to_string(),
            "factor" => splat(ty, self.pick(&["0.5", "2.0", "4.0"])),
            "shuffle" => {
                let indices =
                    (0..ty.length).map(|_| format!("i32 {}", self.random.u32(..2 * ty.length)));
                format!("<{} x i32> <{}>", ty.length, indices.format(", "))
            }
            choices => self.pick(&choices.split('|').collect_vec()).to_owned(),
        }
    }

    fn constant(&mut self, ty: Type) -> String {
        let element = Type::of(ty.scalar);
        if ty.length > 1 && self.chance(50) {
            let elements = (0..ty.length).map(|_| format!("{element} {}", self.constant(element)));
            return format!("<{}>", elements.format(", "));
        }
        if ty.is_float() {
            let values =
                ["0.0", "-0.0", "0.5", "1.0", "-1.0", "2.0", "4.0", "-4.0", "3.0", "0.75", "255.0"];
            return splat(ty, self.pick(&values));
        }
        let power = 1i128 << self.random.u32(..ty.bits());
        let value = match self.random.u32(..8) {
            0..2 => self.random.i128(-17..=65),
            2 => self.pick(&[0, 1, -1, 0xff, 0xff00, 0xffff, 0xff_ffff, 0xffff_0000]),
            3 => power,
            4 | 5 => power.wrapping_sub(1),
            6 => power.wrapping_neg(),
            _ => self.random.i128(..),
        };
        splat(ty, value << (128 - ty.bits()) >> (128 - ty.bits()))
    }
}

fn operand_type(name: &str, ty: Type, other: Type) -> Option<Type> {
    Some(match name {
        "a" | "b" | "c" => ty,
        "u" | "v" => other,
        "p" => ty.with(Scalar::Int(1)),
        "e" => Type::of(ty.scalar),
        "i" | "j" => Type::I32,
        "x" | "y" => Type::FLOAT,
        "q" => Type::BOOL,
        _ => return None,
    })
}

fn conversions(to: Type, from: Type) -> Option<Operations> {
    let is_wide = to.bits().max(from.bits()) > 64;
    let has_bfloat = [to.scalar, from.scalar].contains(&Scalar::BFloat);
    Some(match (to.is_float(), from.is_float()) {
        _ if from.length > 1 && from.bits() > 1 && !is_element(from.bits()) => return None,
        (false, false) if to.bits() < from.bits() => TRUNCATE,
        (false, false) if to.bits() > from.bits() => EXTEND,
        (true, true) if to.bits() < from.bits() => FLOAT_TRUNCATE,
        (true, true) if to.bits() > from.bits() => FLOAT_EXTEND,
        (true, false) if !is_wide && !has_bfloat => TO_FLOAT,
        (false, true) if !is_wide => TO_INTEGER,
        _ => return None,
    })
}

fn splat(ty: Type, value: impl std::fmt::Display) -> String {
    if ty.length > 1 {
        format!("splat ({} {value})", Type::of(ty.scalar))
    } else {
        value.to_string()
    }
}

fn is_element(bits: u32) -> bool {
    matches!(bits, 8 | 16 | 32 | 64)
}

fn is_dwords(ty: Type) -> bool {
    ty.bits() == 32
}

fn is_atomic(ty: Type) -> bool {
    ty == Type::I32 || ty == Type::of(Scalar::Int(64))
}
