//! The choices of each kind of slot, but for the operands of instructions.

use egg::Id;
use smallvec::SmallVec;

use super::instruction::{Output, home_of};
use super::{Builder, Plan, Recipe, Source, Want};
use crate::isa::{self, Opcode, OperandClass};
use crate::select::homes::Home;
use crate::select::node::{Head, Node};
use crate::select::snapshot::Class;
use crate::semantics::{Generic, Mode, Op, Type, Variant};

impl<'a> Builder<'a> {
    pub(super) fn fill(&mut self, want: Want) {
        match want {
            Want::Class(class, home) => self.fill_class(self.class(class), home),
            Want::Const(bits, ty, home) => self.fill_constant(bits, ty, home),
            Want::Instruction(node) => {
                self.weigh_at(node.available(|operand| self.class(operand).data));
                self.birth = Some(node.birth);
                self.offer_instruction(&node, Output::default());
            }
            Want::Address(class) => self.fill_address(self.class(class)),
            Want::Condition(classes, divergent) => self.fill_condition(classes, divergent),
            Want::CopiedToVgpr(class, depth) => {
                self.offer_same(0, class, Home::Vgpr);
                self.weight = self.inputs.model.loop_weight(depth);
                let dwords = Home::Vgpr.dwords(self.class(class).data.ty) as u64;
                self.offer_same(dwords * self.price(Opcode::v_mov_b32) - 1, class, Home::Sgpr);
            }
            Want::Immediate(bits) => self.offer(0, Recipe::Immediate(bits)),
            Want::Undefined => self.offer(0, Recipe::Undefined),
        }
    }

    /// The price of an instruction in its short form. It is never 0.
    pub(super) fn price(&self, opcode: Opcode) -> u64 {
        self.inputs.model.price(opcode, 4).max(1)
    }

    fn offer_same(&mut self, price: u64, class: Id, home: Home) {
        let slot = self.class_slot(class, home);
        self.offer(price, Recipe::Same(slot));
    }

    fn fill_class(&mut self, class: Class<'a>, home: Home) {
        self.weigh_at(class.data.available);
        for node in self.eligible(class) {
            self.birth = Some(node.birth);
            match node.head {
                Head::Leaf(leaf) if self.inputs.homes.of_leaf(leaf) == home => {
                    return self.offer(0, Recipe::Leaf(leaf));
                }
                Head::Edge(_) => self.offer_same(0, node.operands()[0], home),
                Head::Op(Op::Generic(generic, width)) => {
                    self.offer_generic(node, generic, width, home)
                }
                Head::Op(Op::Machine(opcode, variant)) if home_of(opcode, variant) == home => {
                    self.offer_machine(node, opcode, variant);
                }
                _ => {}
            }
        }
        self.birth = None;
        self.offer_copies(class, home);
    }

    /// Most generic operations offer nothing: their rules have put instructions beside them.
    fn offer_generic(&mut self, node: &Node, generic: Generic, width: Type, home: Home) {
        let operands = node.operands();
        match (generic, width) {
            (Generic::Freeze, _) | (Generic::Lo | Generic::Widen, Type::B32) => {
                self.offer_same(0, operands[0], home)
            }
            (Generic::Widen, Type::B64) => {
                let halves = [self.class_slot(operands[0], home), self.slot(Want::Undefined)];
                self.offer(0, Recipe::Pair(halves));
            }
            (Generic::Lo | Generic::Hi, Type::B64) => {
                let pair = self.class_slot(operands[0], home);
                // The other half needs a register too.
                self.offer(2, Recipe::Half(pair, u8::from(generic == Generic::Hi)));
            }
            (Generic::Pack, Type::B64) => {
                let halves =
                    [self.class_slot(operands[0], home), self.class_slot(operands[1], home)];
                let quarters = self.likely_moves([operands[0], operands[1]], home);
                self.offer(self.price(move_to(home)) * quarters / 4, Recipe::Pair(halves));
            }
            _ if home == Home::Vgpr => self.offer_with_output(node, Output::default()),
            _ => {}
        }
    }

    /// In quarters, the moves that it is likely to take to get two values side by side. An
    /// instruction can put its result anywhere, but a leaf has its place, and a constant can be
    /// next to only one partner at a time.
    fn likely_moves(&self, halves: [Id; 2], home: Home) -> u64 {
        let [low, high] = halves.map(|half| self.class(half));
        let leaf = |class: Class| {
            class.nodes.iter().find_map(|node| match node.head {
                Head::Leaf(leaf) if self.inputs.homes.of_leaf(leaf) == home => Some(leaf),
                _ => None,
            })
        };
        match (leaf(low), leaf(high)) {
            _ if low.id == high.id => 4,
            (Some(low), Some(high)) => {
                if low.0 + 1 == high.0 {
                    0
                } else {
                    4
                }
            }
            (low_leaf, high_leaf) => {
                let constants = u64::from(low.data.is_constant || high.data.is_constant);
                3 * constants + u64::from(low_leaf.is_some()) + 2 * u64::from(high_leaf.is_some())
            }
        }
    }

    /// If the second result of an instruction has a class, both results share one slot for it.
    fn offer_machine(&mut self, node: &Node, opcode: Opcode, variant: Variant) {
        let with_flag = |flag| {
            let mut twin = *node;
            twin.head = Head::Op(Op::Machine(opcode, Variant { flag, ..variant }));
            twin
        };
        if opcode.info().defs.len() == 1 || !self.inputs.graph.has_flag(&with_flag(true)) {
            return self.offer_instruction(node, Output::default());
        }
        let slot = self.slot(Want::Instruction(with_flag(false)));
        self.offer(0, if variant.flag { Recipe::Flag(slot) } else { Recipe::Same(slot) });
    }

    fn offer_copies(&mut self, class: Class, home: Home) {
        let data = class.data;
        let (from, opcode) = match home {
            Home::Vgpr if data.scalar => (Home::Sgpr, Opcode::v_mov_b32),
            Home::Sgpr => (Home::Vgpr, Opcode::v_readfirstlane_b32),
            Home::Mask if data.uniform => (Home::Scc, Opcode::s_cselect_b64),
            Home::Scc => (Home::Mask, Opcode::s_and_b64),
            _ => return,
        };
        let (slot, price) = (self.class_slot(class.id, from), self.price(opcode));
        match home {
            Home::Mask => {
                self.offer_plan(
                    price,
                    Plan::new(
                        opcode,
                        &[Source::Const(u64::MAX), Source::Const(0), Source::Slot(slot)],
                    ),
                );
            }
            Home::Scc => self.offer_plan(
                price,
                Plan { flag: true, ..Plan::new(opcode, &[Source::Slot(slot), Source::Exec]) },
            ),
            // What reads the SGPR often has to wait for the vector unit's write.
            Home::Sgpr => {
                self.offer(price * 5 / 4 * home.dwords(data.ty) as u64, Recipe::Copy(opcode, slot))
            }
            Home::Vgpr => {
                self.offer(price * home.dwords(data.ty) as u64, Recipe::Copy(opcode, slot))
            }
        }
    }

    fn fill_constant(&mut self, bits: u64, ty: Type, home: Home) {
        let fits_one_move = OperandClass::of_constant(bits, isa::Type::I64).is_some();
        let mut offer = |opcode, constants: &[u64]| {
            let sources: SmallVec<[Source; 2]> =
                constants.iter().map(|&it| Source::Const(it)).collect();
            self.offer_plan(self.price(opcode), Plan::new(opcode, &sources));
        };
        match (home, ty) {
            (Home::Scc, _) => offer(Opcode::s_cmp_eq_u32, &[bits, 1]),
            (Home::Mask, _) => offer(Opcode::s_mov_b64, &[bits.wrapping_neg()]),
            (Home::Sgpr, Type::B64) if fits_one_move => offer(Opcode::s_mov_b64, &[bits]),
            (Home::Sgpr, Type::B64)
                if bits.leading_zeros() + bits.trailing_zeros() == bits.count_zeros() =>
            {
                offer(Opcode::s_bfm_b64, &[bits.count_ones().into(), bits.trailing_zeros().into()])
            }
            (_, Type::B64) => {
                let halves = [bits & Type::B32.mask(), bits >> 32];
                let price = if halves[0] == halves[1] { self.price(move_to(home)) } else { 0 };
                let halves = halves.map(|half| self.constant_slot(half, Type::B32, home));
                self.offer(price, Recipe::Pair(halves));
            }
            _ => offer(move_to(home), &[bits]),
        }
    }

    fn fill_address(&mut self, class: Class<'a>) {
        for node in self.eligible(class) {
            self.birth = Some(node.birth);
            let homes: &[Home] = match node.head {
                Head::Edge(_) => {
                    let slot = self.slot(Want::Address(node.operands()[0]));
                    self.offer(0, Recipe::Same(slot));
                    continue;
                }
                Head::Op(Op::Address(_, Mode::Imm)) => &[],
                Head::Op(Op::Address(_, Mode::Vgpr)) => &[Home::Vgpr],
                Head::Op(Op::Address(_, Mode::Sgpr)) => &[Home::Sgpr],
                Head::Op(Op::Address(_, Mode::SgprVgpr)) => &[Home::Sgpr, Home::Vgpr],
                Head::Op(Op::Address(_, Mode::SgprSgpr)) => &[Home::Sgpr, Home::Sgpr],
                _ => continue,
            };
            let immediate = self.class(node.operands()[homes.len()]).data.constant();
            let (Head::Op(Op::Address(_, mode)), Some(immediate)) = (node.head, immediate) else {
                continue;
            };
            let mut registers = [None; 2];
            for (register, (&class, &home)) in
                registers.iter_mut().zip(node.operands().iter().zip(homes))
            {
                *register = Some(self.class_slot(class, home));
            }
            // At equal cost, fewer registers and a folded offset let the access start sooner.
            let price = 2 * homes.len() as u64 + u64::from(immediate == 0);
            self.offer(price, Recipe::Address(mode, registers, immediate as i32));
        }
    }

    fn fill_condition(&mut self, [condition, opposite]: [Id; 2], divergent: bool) {
        self.weigh_at(self.class(condition).data.available);
        // Unless a compare has just made the mask, a uniform branch must first cut it to exec.
        let homes = [(Home::Mask, self.price(Opcode::s_and_b64) / 2), (Home::Scc, 0)];
        for &(home, price) in &homes[..if divergent { 1 } else { 2 }] {
            self.offer_same(price, condition, home);
            let slot = self.class_slot(opposite, home);
            self.offer(price + 1, Recipe::Negated(slot));
        }
    }
}

fn move_to(home: Home) -> Opcode {
    if home == Home::Vgpr { Opcode::v_mov_b32 } else { Opcode::s_mov_b32 }
}
