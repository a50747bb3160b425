//! The opcode table: each family's macro adds its rows, and the last step declares them all.

mod compare;
mod image;
mod memory;
mod rows;
mod scalar;
mod vector;
mod vector3;

use self::compare::compare_rows;
use self::image::image_rows;
use self::memory::memory_rows;
use self::rows::*;
use self::scalar::scalar_rows;
use self::vector::vector_rows;
use self::vector3::vector3_rows;
use super::AtomicOperation::*;
use super::Feature::{Dot, FmaMix, Gfx8, Gfx9, MadMix};
use super::Space::{Buffer, Flat, Global, Scalar, ScalarBuffer, Scratch, TypedBuffer};
use super::{Format, Generation, Image, ImageOperation, Info, Memory, Space, Target};

macro_rules! declare {
    ([] $($name:ident: $row:expr;)*) => {
        /// An instruction, spelled as its GFX9 mnemonic.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u16)]
        pub enum Opcode { $($name,)* }

        impl Opcode {
            /// Every opcode, each at the index that `as usize` gives.
            pub const ALL: &'static [Opcode] = &[$(Opcode::$name,)*];

            /// The opcode with this GFX9 mnemonic.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Opcode::$name),)*
                    _ => None,
                }
            }
        }

        static TABLE: [Info; COUNT] = {
            use Opcode::*;
            [$($row.named(stringify!($name), $name),)*]
        };
    };
}

scalar_rows! { [vector_rows vector3_rows compare_rows memory_rows image_rows declare] }

const COUNT: usize = Opcode::ALL.len();

impl Opcode {
    /// Its row of the table.
    #[inline]
    pub fn info(self) -> &'static Info {
        &TABLE[self as usize]
    }

    /// Its GFX9 mnemonic.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// Its mnemonic in the assembly language of `target`.
    pub fn name_on(self, target: Target) -> &'static str {
        match (target.generation(), self.info().gfx8_name) {
            (Generation::Gfx8, Some(name)) => name,
            _ => self.name(),
        }
    }

    /// Whether `target` has this instruction.
    #[inline]
    pub fn exists_on(self, target: Target) -> bool {
        self.info().requires.is_none_or(|feature| target.has(feature))
    }

    /// Whether the next instruction may run after it.
    #[inline]
    pub fn falls_through(self) -> bool {
        !matches!(self, Self::s_branch | Self::s_endpgm | Self::s_setpc_b64)
    }

    /// Whether M0 chooses the VGPR that it reads or writes. GFX9 does so by a mode instead.
    #[inline]
    pub fn moves_relative(self) -> bool {
        matches!(self, Self::v_movrels_b32 | Self::v_movreld_b32)
    }

    /// The instruction that makes exactly this access, on any processor.
    pub fn for_memory(access: Memory) -> Option<Self> {
        let first = match access.space {
            Space::Scalar | Space::ScalarBuffer => Self::s_load_dword,
            Space::Lds => Self::ds_add_u32,
            Space::Buffer | Space::TypedBuffer => Self::buffer_load_format_x,
            Space::Flat => Self::flat_load_ubyte,
            Space::Global | Space::Scratch => Self::global_load_ubyte,
        };
        first.onward().find(|opcode| opcode.info().memory == Some(access))
    }

    /// The image instruction with exactly these facts.
    pub fn for_image(image: Image) -> Option<Self> {
        Self::image_load.onward().find(|opcode| opcode.info().image == Some(image))
    }

    fn onward(self) -> impl Iterator<Item = Self> {
        Self::ALL[self as usize..].iter().copied()
    }
}

impl std::fmt::Debug for Opcode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

impl std::fmt::Display for Opcode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
