//! Takes apart the names of buffer and image intrinsics, and builds their signatures.

use super::table::{Known, Old};
use super::{
    BufferFormat, BufferIntrinsic, BufferOperation, ImageDimension, ImageIntrinsic, ImageOperation,
    ImageVariant, Intrinsic,
};
use crate::ir::AtomicOperation;

/// The member of a family that has this name, which has no `llvm.` and no types.
pub(super) fn look_up(name: &str) -> Option<Known> {
    let words: smallvec::SmallVec<[&str; 8]> = name.split('.').collect();
    match words[..] {
        ["amdgcn", kind @ ("raw" | "struct"), "ptr", ref rest @ ..]
        | ["amdgcn", kind @ ("raw" | "struct"), ref rest @ ..] => {
            let operation = buffer_operation(rest)?;
            let buffer = BufferIntrinsic { operation, structured: kind == "struct" };
            let index = if buffer.structured { "w" } else { "" };
            let format = if buffer.format() == BufferFormat::Immediate { "#7w" } else { "" };
            let signature = [buffer_data(buffer), "r", index, "ww", format, "#w"].concat();
            Some(Known::Current(Intrinsic::Buffer(buffer), signature.into()))
        }
        ["amdgcn", "buffer", ..] => {
            let operation = buffer_operation(&words[1..])?;
            let data = buffer_data(BufferIntrinsic { operation, structured: true });
            let glc = if matches!(operation, BufferOperation::Atomic(_)) { "" } else { "#b" };
            Some(Known::Old(Old::Buffer(operation), [data, "Qww#b", glc].concat().into()))
        }
        ["amdgcn", "image", ref rest @ .., last] if let Some(dimension) = dimension(last) => {
            let (operation, variant) = image_operation(rest)?;
            let image = ImageIntrinsic { operation, dimension, variant };
            Some(Known::Current(Intrinsic::Image(image), image_signature(image).into()))
        }
        [prefix @ ("amdgcn" | "SI"), "image", ref rest @ ..] => {
            let (operation, variant) = image_operation(rest)?;
            let signature = match (prefix, operation) {
                ("SI", ImageOperation::Sample) => "F:kDQ#w#w#w#w#w#w#w#w",
                ("amdgcn", ImageOperation::Load) => "F:kD#w#b#b#b#b",
                ("amdgcn", ImageOperation::Store) => "v:FkD#w#b#b#b#b",
                _ => return None,
            };
            Some(Known::Old(Old::Image(operation, variant), signature.into()))
        }
        _ => None,
    }
}

fn atomic_operation(word: &str) -> Option<AtomicOperation> {
    use AtomicOperation::*;
    Some(match word {
        "swap" => Exchange,
        "cmpswap" => CompareExchange,
        "add" => Add,
        "sub" => Sub,
        "and" => And,
        "or" => Or,
        "xor" => Xor,
        "smax" => SMax,
        "smin" => SMin,
        "umax" => UMax,
        "umin" => UMin,
        "inc" => Increment,
        "dec" => Decrement,
        "fadd" => FAdd,
        "fmax" => FMax,
        "fmin" => FMin,
        _ => return None,
    })
}

fn buffer_operation(words: &[&str]) -> Option<BufferOperation> {
    let format = match *words {
        ["buffer", "atomic", word] => return atomic_operation(word).map(BufferOperation::Atomic),
        ["buffer", _] => BufferFormat::Untyped,
        ["buffer", _, "format"] => BufferFormat::Descriptor,
        ["tbuffer", _] => BufferFormat::Immediate,
        _ => return None,
    };
    match words[1] {
        "load" => Some(BufferOperation::Load(format)),
        "store" => Some(BufferOperation::Store(format)),
        _ => None,
    }
}

/// The signature as far as the descriptor.
fn buffer_data(buffer: BufferIntrinsic) -> &'static str {
    match buffer.operation {
        BufferOperation::Load(_) => "T:",
        BufferOperation::Store(_) => "v:A",
        BufferOperation::Atomic(operation) => atomic_data(operation),
    }
}

fn atomic_data(operation: AtomicOperation) -> &'static str {
    match operation {
        AtomicOperation::Exchange => "A:A",
        AtomicOperation::CompareExchange => "N:NN",
        AtomicOperation::FAdd | AtomicOperation::FMax | AtomicOperation::FMin => "F:F",
        _ => "N:N",
    }
}

fn dimension(word: &str) -> Option<ImageDimension> {
    use ImageDimension::*;
    Some(match word {
        "1d" => D1,
        "2d" => D2,
        "3d" => D3,
        "cube" => Cube,
        "1darray" => D1Array,
        "2darray" => D2Array,
        "2dmsaa" => D2Msaa,
        "2darraymsaa" => D2ArrayMsaa,
        _ => return None,
    })
}

fn image_operation(words: &[&str]) -> Option<(ImageOperation, ImageVariant)> {
    use ImageOperation::*;
    let none = ImageVariant::empty();
    Some(match *words {
        ["load"] => (Load, none),
        ["load", "mip"] => (Load, ImageVariant::MIP),
        ["store"] => (Store, none),
        ["store", "mip"] => (Store, ImageVariant::MIP),
        ["atomic", word] => (Atomic(atomic_operation(word)?), none),
        ["getlod"] => (GetLod, none),
        ["getresinfo"] => (GetResInfo, none),
        ["sample", ref rest @ ..] => (Sample, sample_variant(rest)?),
        ["gather4", ref rest @ ..] if !rest.iter().any(|word| word.ends_with('d')) => {
            (Gather4, sample_variant(rest)?)
        }
        _ => return None,
    })
}

fn sample_variant(words: &[&str]) -> Option<ImageVariant> {
    let compare = words.strip_prefix(&["c"]);
    let words = compare.unwrap_or(words);
    let offset = words.strip_suffix(&["o"]);
    let words = offset.unwrap_or(words);
    let clamp = words.strip_suffix(&["cl"]);
    let mut variant = match *clamp.unwrap_or(words) {
        [] => ImageVariant::empty(),
        ["b"] => ImageVariant::BIAS,
        ["d"] => ImageVariant::DERIVATIVES,
        ["cd"] => ImageVariant::COARSE_DERIVATIVES,
        ["l"] if clamp.is_none() => ImageVariant::LOD,
        ["lz"] if clamp.is_none() => ImageVariant::LOD_ZERO,
        _ => return None,
    };
    variant.set(ImageVariant::COMPARE, compare.is_some());
    variant.set(ImageVariant::OFFSET, offset.is_some());
    variant.set(ImageVariant::CLAMP, clamp.is_some());
    Some(variant)
}

fn image_signature(image: ImageIntrinsic) -> String {
    let data = match image.operation {
        ImageOperation::Atomic(operation) => atomic_data(operation),
        ImageOperation::Store => "v:A#w",
        _ => "T:#w",
    };
    let when = |variant, letter| if image.variant.contains(variant) { letter } else { "" };
    let (coordinate, sampler) = if image.has_sampler() { ("X", "Q#b") } else { ("Z", "") };
    [
        data,
        when(ImageVariant::OFFSET, "w"),
        when(ImageVariant::BIAS, "X"),
        when(ImageVariant::COMPARE, "f"),
        &"Y".repeat(image.derivative_count()),
        &coordinate.repeat(image.coordinate_count()),
        "D",
        sampler,
        "#2w#w",
    ]
    .concat()
}
