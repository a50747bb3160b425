//! Random control-flow graphs of any shape, and very large regular ones, compiled and verified.

use std::fmt::Write;

use fastrand::Rng;
use itertools::Itertools;

use crate::support::Folder;

const HEADER: &str = "target triple = \"amdgcn-amd-amdpal\"\n";
const PARAMETERS: &str = "<4 x i32> inreg %out, <8 x i32> inreg %image, i32 inreg %u, i32 %v";
const LANE: &str = "  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %place = shl i32 %lane, 2\n";
/// The variables, with their types and first values. `fuel` ends every loop.
const VARIABLES: [(&str, &str, &str); 5] = [
    ("scalar", "i32", "%u"),
    ("vector", "i32", "%v"),
    ("choice", "i32", "0"),
    ("flag", "i1", "false"),
    ("fuel", "i32", "0"),
];

fn store(value: &str, slot: usize) -> String {
    let arguments = format!("i32 {value}, <4 x i32> %out, i32 %place, i32 {}, i32 0", 256 * slot);
    format!("  call void @llvm.amdgcn.raw.buffer.store.i32({arguments})\n")
}

struct Graph {
    random: Rng,
    successors: Vec<Vec<usize>>,
    is_pixel: bool,
    /// The share of conditions that are divergent.
    divergence: u32,
}

impl Graph {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (count, backward) = (random.usize(3..14), random.u32(0..40));
        let successors = (0..count).map(|block| {
            if block + 1 == count || (block > 1 && random.u32(0..12) == 0) {
                return Vec::new();
            }
            let near = random.usize(block + 1..count.min(block + 3));
            match random.u32(0..100) {
                chance if chance < backward && block > 0 => vec![random.usize(1..=block), near],
                ..80 => [random.usize(block + 1..count), near].into_iter().dedup().collect(),
                _ => vec![near],
            }
        });
        let successors = successors.collect();
        Self { successors, is_pixel: random.bool(), divergence: random.u32(0..=100), random }
    }

    fn function(&mut self, name: &str) -> String {
        let convention = if self.is_pixel { "amdgpu_ps" } else { "amdgpu_cs" };
        let mut text = format!(
            "define {convention} void @{name}({PARAMETERS}) {{\nentry:\n{LANE}{}  br label %b0\n",
            store("%v", 14)
        );
        for block in 0..self.successors.len() {
            writeln!(text, "b{block}:").unwrap();
            text += &self.phis(block);
            text += &self.work(block);
            text += &self.exit(block);
        }
        text + "}\n"
    }

    fn phis(&self, block: usize) -> String {
        let phi = |(name, ty, first)| {
            let from = self.successors.iter().positions(|targets| targets.contains(&block));
            let inputs = from.map(|from| format!("[%{name}.out{from}, %b{from}]"));
            match inputs.chain((block == 0).then(|| format!("[{first}, %entry]"))).join(", ") {
                inputs if inputs.is_empty() => format!("  %{name}{block} = freeze {ty} {first}\n"),
                inputs => format!("  %{name}{block} = phi {ty} {inputs}\n"),
            }
        };
        VARIABLES.map(phi).concat()
    }

    fn test(&mut self, name: &str, block: usize) -> String {
        let source = if self.random.u32(0..100) < self.divergence { "vector" } else { "scalar" };
        let (bit, predicate) =
            (1 << self.random.u32(0..12), if self.random.bool() { "eq" } else { "ne" });
        match self.random.u32(0..8) {
            0 => format!("  %{name}{block} = xor i1 %flag{block}, {}\n", self.random.bool()),
            1 => format!("  %{name}{block} = icmp {predicate} i32 %choice{block}, 1\n"),
            _ => format!(
                "  %{name}.bit{block} = and i32 %{source}{block}, {bit}
  %{name}{block} = icmp {predicate} i32 %{name}.bit{block}, 0\n"
            ),
        }
    }

    fn work(&mut self, block: usize) -> String {
        let mut text = String::new();
        let mut assign = |name: &str, ty: &str, values: &[String]| {
            let kept = format!("bitcast {ty} %{name}{block} to {ty}");
            let value = values.get(self.random.usize(0..2 * values.len())).unwrap_or(&kept);
            writeln!(text, "  %{name}.out{block} = {value}").unwrap();
        };
        assign("scalar", "i32", &[format!("mul i32 %scalar{block}, 77")]);
        assign(
            "vector",
            "i32",
            &[
                format!("add i32 %vector{block}, %scalar{block}"),
                format!("mul i32 %vector{block}, 9"),
            ],
        );
        assign("choice", "i32", &[format!("add i32 0, {}", block % 3)]);
        let less = format!("icmp slt i32 %vector{block}, %scalar{block}");
        assign("flag", "i1", &[less, "or i1 true, true".into(), "or i1 false, false".into()]);
        text + &self.effect(block)
    }

    fn effect(&mut self, block: usize) -> String {
        match self.random.u32(0..10) {
            0..3 => store(&format!("%vector.out{block}"), block),
            3 => store(&format!("%choice{block}"), block),
            4 | 5 if self.is_pixel => {
                let intrinsic = if self.random.bool() { "kill" } else { "wqm.demote" };
                self.test("keep", block)
                    + &format!("  call void @llvm.amdgcn.{intrinsic}(i1 %keep{block})\n")
            }
            6 if self.is_pixel => {
                format!("  %quad{block} = call i32 @llvm.amdgcn.wqm.i32(i32 %vector{block})\n")
                    + &store(&format!("%quad{block}"), block)
            }
            _ => String::new(),
        }
    }

    fn exit(&mut self, block: usize) -> String {
        let repeats = self.successors[block].first().is_some_and(|&first| first <= block);
        let text = format!("  %fuel.out{block} = add i32 %fuel{block}, {}\n", u32::from(repeats));
        text + &match self.successors[block][..] {
            [only] => format!("  br label %b{only}\n"),
            [first, second] => {
                let limit = if repeats {
                    format!("icmp ult i32 %fuel{block}, 5")
                } else {
                    "or i1 true, true".into()
                };
                self.test("test", block)
                    + &format!(
                        "  %may{block} = {limit}\n  %go{block} = and i1 %test{block}, %may{block}
  br i1 %go{block}, label %b{first}, label %b{second}\n"
                    )
            }
            _ => self.ending(block),
        }
    }

    fn ending(&self, block: usize) -> String {
        let sum = format!(
            "  %most{block} = select i1 %flag{block}, i32 %vector{block}, i32 %choice{block}
  %all{block} = add i32 %most{block}, %scalar{block}\n"
        );
        sum + &store(&format!("%all{block}"), 15) + "  ret void\n"
    }
}

#[track_caller]
fn verify(functions: &str, processor: &str) {
    let folder = Folder::with(&[("graphs.ll", &format!("{HEADER}{functions}"))]);
    let report = folder.run(&format!("eggcn verify graphs.ll --mcpu {processor} --json")).output();
    assert!(!report.contains("unchecked"), "{report}");
}

#[test]
fn random_graphs_compile_to_what_they_mean() {
    for (seeds, processor) in [(0..80, "gfx900"), (80..110, "tonga")] {
        verify(
            &seeds.map(|seed| Graph::new(seed).function(&format!("seed{seed}"))).join("\n"),
            processor,
        );
    }
}

fn large(blocks: impl Iterator<Item = String>) -> String {
    let blocks: String = blocks.collect();
    format!(
        "define amdgpu_cs void @large({PARAMETERS}) {{\n{LANE}  br label %b0\n{blocks}end:\n  ret void\n}}\n"
    )
}

#[test]
fn a_long_ladder_of_divergent_exits_compiles() {
    const RUNGS: usize = 2000;
    let rung = |n: usize| {
        let next = if n + 1 == RUNGS { "last".into() } else { format!("b{}", n + 1) };
        format!(
            "b{n}:\n{}  %c{n} = icmp eq i32 %v, {n}\n  br i1 %c{n}, label %end, label %{next}\n",
            store("%v", n % 8)
        )
    };
    verify(&large((0..RUNGS).map(rung).chain(["last:\n  br label %end\n".into()])), "gfx900");
}

#[test]
fn a_wide_divergent_switch_compiles() {
    let cases = (0..1000).map(|n| format!("i32 {n}, label %case{n}")).join(" ");
    let switch =
        format!("b0:\n  %key = and i32 %v, 1023\n  switch i32 %key, label %end [{cases}]\n");
    let case =
        |n: usize| format!("case{n}:\n{}  br label %end\n", store(&(n * n).to_string(), n % 8));
    verify(&large([switch].into_iter().chain((0..1000).map(case))), "gfx900");
}

/// Each level saves exec, so the masks have to be spilled.
#[test]
fn deeply_nested_divergent_loops_compile() {
    const DEPTH: usize = 80;
    let header = |n: usize| {
        let from = if n == 0 { "0".into() } else { format!("b{}", n - 1) };
        format!(
            "b{n}:\n  %i{n} = phi i32 [%lane, %{from}], [%j{n}, %latch{n}]\n  br label %b{}\n",
            n + 1
        )
    };
    let latch = |n: usize| {
        let out = if n == 0 { "end".into() } else { format!("latch{}", n - 1) };
        let test = format!("  %j{n} = add i32 %i{n}, 64\n  %c{n} = icmp eq i32 %i{n}, {n}\n");
        format!(
            "latch{n}:\n{}{test}  %d{n} = icmp ult i32 %i{n}, 64\n  %e{n} = and i1 %c{n}, %d{n}\n  br i1 %e{n}, label %b{n}, label %{out}\n",
            store(&format!("%i{n}"), n % 8)
        )
    };
    let middle = format!("b{DEPTH}:\n  br label %latch{}\n", DEPTH - 1);
    verify(&large((0..DEPTH).map(header).chain([middle]).chain((0..DEPTH).map(latch))), "gfx900");
}
