//! A superoptimizing instruction selector for AMD GCN GPUs (GFX8 and GFX9).
//!
//! [`parse`] reads LLVM IR, and a [`Compiler`] turns it into assembly, an ELF object or raw code.
//!
//! ```
//! use eggcn::{Compiler, Effort, Os, Output, Processor, Target, Verdict};
//!
//! let module = eggcn::parse(
//!     "define amdgpu_ps float @difference(float %x, float %y) {
//!        %d = fsub float %x, %y
//!        ret float %d
//!      }",
//! )?;
//! let compiler = Compiler::new(Target::new(Processor::Gfx900, Os::Pal));
//! let compilation = compiler.compile(&module)?;
//! let assembly = String::from_utf8(compilation.write(Output::Assembly)?)?;
//! assert!(assembly.contains("v_sub_f32"));
//!
//! let object = compilation.write(Output::Object)?;
//! let verdict = compiler.verify_object(&module, "difference", &object, Effort::default());
//! assert!(matches!(verdict, Verdict::Tested(_)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The rules, the cost model and the options are fields of the compiler.
//!
//! ```
//! use eggcn::{Compiler, Level, Model, Os, Processor, Target};
//!
//! let target = Target::new(Processor::from_name("polaris10")?, Os::Mesa);
//! let mut compiler = Compiler::new(target);
//! compiler.options.level = Level::Search;
//! compiler.model = Model::parse(&std::fs::read_to_string("cost-models/gfx8.toml")?, target)?;
//!
//! let module = eggcn::parse("define amdgpu_cs void @nothing() { ret void }")?;
//! let compilation = compiler.compile(&module)?;
//! let (name, figures) = compilation.figures(&compiler.model).next().unwrap();
//! assert_eq!((name, figures.instructions), ("nothing", 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Rules of your own are added as text. Prove them first, with `eggcn rules check`.
//!
//! ```
//! use eggcn::{Compiler, Os, Output, Processor, Target};
//!
//! let mut compiler = Compiler::new(Target::new(Processor::Gfx900, Os::Pal));
//! let path = "examples/tutorial/average.rules";
//! compiler.rules.add(path, &std::fs::read_to_string(path)?)?;
//!
//! let module = eggcn::parse(&std::fs::read_to_string("examples/tutorial/average.ll")?)?;
//! let assembly = compiler.compile(&module)?.write(Output::Assembly)?;
//! assert!(String::from_utf8(assembly)?.contains("v_lerp_u8"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A refused input gives a [`Diagnostic`], which can show its place in the source.
//!
//! ```
//! let text = "define i32 @f() {\n  ret i32 %missing\n}";
//! let message = eggcn::parse(text).unwrap_err().render("f.ll", text);
//! assert!(message.contains("f.ll:2:11"));
//! ```

#![warn(missing_docs)]

mod abi;
mod analysis;
mod cli;
mod cost;
mod diagnostic;
mod emit;
mod finish;
mod flat;
mod graph;
mod index;
mod ir;
mod isa;
mod lower;
mod machine;
mod optimize;
mod pipeline;
mod prove;
mod report;
mod select;
mod semantics;
mod sim;
mod synth;
mod verify;

#[doc(hidden)]
pub use cli::main as run_command_line;
pub use cost::{Figures, Model};
pub use diagnostic::{Diagnostic, Span};
pub use emit::{EmitError, Output, ReadError};
pub use ir::{Module, parse};
pub use isa::{Os, Processor, Setting, Target, TargetError};
pub use pipeline::{Compilation, Compiler, Level, Options};
pub use report::compare::measure_object as measure;
pub use select::{Extractor, RuleSet};
pub use verify::{Effort, Verdict};
