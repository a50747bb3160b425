//! Tidies the masks and branches of allocated code, and puts its blocks in their final order.
//!
//! Only now is it known which blocks are empty, and so which values of exec nothing reads.

mod flow;
mod fuse;
mod live;
mod order;

use self::flow::Flow;
use crate::machine::Code;

/// Dropping dead masks empties blocks, and merging those shows more that are dead.
const ROUNDS: usize = 3;

pub fn arrange(code: &mut Code) {
    let mut flow = Flow::read(std::mem::take(&mut code.blocks), &code.interface);
    flow.simplify();
    for _ in 0..ROUNDS {
        let live = live::at_ends(&flow, &code.interface);
        let (mut changed, mut scratch) = (false, Vec::new());
        for (block, live) in flow.blocks.iter_mut().zip(live) {
            changed |= fuse::improve(&mut block.insts, live, &code.interface, &mut scratch);
        }
        if !changed || flow.blocks.len() == 1 {
            break;
        }
        flow.simplify();
    }
    let order = order::choose(&flow);
    code.blocks = flow.write(&order);
}
