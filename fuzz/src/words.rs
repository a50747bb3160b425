//! Mutates text by words and lines. Unlike a changed byte, that often leaves it valid.

use fastrand::Rng;

/// Words that may stand for each other, in IR and in rules.
const KINDS: &[&str] = &[
    "i1 i3 i8 i16 i24 i32 i33 i48 i64 i65 i96 i128 i256 i1024",
    "half bfloat float double",
    "f16 f32 f64",
    "add sub mul udiv sdiv urem srem and or xor shl lshr ashr",
    "fadd fsub fmul fdiv frem",
    "0 1 2 3 4 5 6 7 8 16 31 32 33 64 255 4097 65536 2147483647 -2147483648 4294967295 -1",
    "0 undef poison zeroinitializer null",
    "amdgpu_kernel amdgpu_ps amdgpu_vs amdgpu_gs amdgpu_hs amdgpu_cs amdgpu_gfx fastcc",
    "amdhsa amdpal mesa3d",
];

/// The work of a `fuzz_mutator!`.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let changed = str::from_utf8(&data[..size]).ok().and_then(|text| match random.u8(..8) {
        0..5 => replace_word(text, &mut random),
        5 => move_line(text, &mut random),
        _ => None,
    });
    match changed.filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"%@_.-".contains(&byte)
}

/// Replaces a word once or everywhere, by one of its kind or by one that begins alike.
fn replace_word(text: &str, random: &mut Rng) -> Option<String> {
    let pieces: Vec<_> =
        text.as_bytes().chunk_by(|&a, &b| is_in_word(a) == is_in_word(b)).collect();
    let words: Vec<_> = (0..pieces.len()).filter(|&at| is_in_word(pieces[at][0])).collect();
    let &chosen = random.choice(&words)?;
    let old = pieces[chosen];
    let kinds = KINDS.iter().map(|kind| kind.split(' ').map(str::as_bytes));
    let mut others: Vec<_> =
        kinds.filter(|kind| kind.clone().any(|it| it == old)).flatten().collect();
    let is_everywhere = !others.is_empty() && random.bool();
    if others.is_empty() {
        others.extend(pieces.iter().filter(|piece| piece[0] == old[0]));
    }
    let new = random.choice(others)?;
    let is_replaced = |at: usize| at == chosen || is_everywhere && pieces[at] == old;
    let bytes = (0..pieces.len()).flat_map(|at| if is_replaced(at) { new } else { pieces[at] });
    String::from_utf8(bytes.copied().collect()).ok()
}

fn move_line(text: &str, random: &mut Rng) -> Option<String> {
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let line = lines.remove(random.choice(0..lines.len())?);
    for _ in 0..random.u8(..3) {
        lines.insert(random.usize(..=lines.len()), line);
    }
    Some(lines.concat())
}
