//! One address space: mapped regions, and generated content around them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Content, Palette};

const LINE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the {bytes} bytes at {address:#x} lie outside every buffer")]
pub struct OutOfBounds {
    pub address: u64,
    pub bytes: usize,
}

#[derive(Clone, Debug)]
struct Region {
    start: u64,
    bytes: Vec<u8>,
}

/// Generated memory is stored only where it has been written.
#[derive(Clone, Debug)]
struct Line {
    bytes: [u8; LINE],
    written: u64,
}

/// The default has no address that can be accessed.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// Sorted and disjoint.
    regions: Vec<Region>,
    content: Option<Content>,
    palettes: Vec<(Range<u64>, Palette)>,
    lines: FxHashMap<u64, Line>,
}

impl Memory {
    pub fn generated(content: Content) -> Self {
        Self { content: Some(content), ..Self::default() }
    }

    pub fn content(&self) -> Option<Content> {
        self.content
    }

    /// Places `bytes` at `start`, replacing a region that starts there.
    pub fn map(&mut self, start: u64, bytes: Vec<u8>) {
        match self.regions.binary_search_by_key(&start, |region| region.start) {
            Ok(index) => self.regions[index].bytes = bytes,
            Err(index) => self.regions.insert(index, Region { start, bytes }),
        }
    }

    /// The bytes of the region mapped at `start`.
    pub fn region(&self, start: u64) -> Option<&[u8]> {
        self.regions.iter().find(|region| region.start == start).map(|region| &region.bytes[..])
    }

    /// Generates the content of a range from another palette.
    pub fn paint(&mut self, range: Range<u64>, palette: Palette) {
        self.palettes.push((range, palette));
    }

    /// Returns generated memory to what it held at first.
    pub fn forget_writes(&mut self) {
        self.lines.clear();
    }

    /// The address of each byte written outside the mapped regions, in increasing order.
    pub fn written(&self) -> impl Iterator<Item = u64> {
        let mut lines: Vec<_> = self.lines.iter().map(|(&at, line)| (at, line.written)).collect();
        lines.sort_unstable();
        lines.into_iter().flat_map(|(at, written)| {
            super::lanes::active(written).map(move |byte| at + byte as u64)
        })
    }

    pub fn read(&self, address: u64, out: &mut [u8]) -> Result<(), OutOfBounds> {
        if let Some((index, range)) = self.mapped(address, out.len()) {
            out.copy_from_slice(&self.regions[index].bytes[range]);
            return Ok(());
        }
        let content = self.content.ok_or(OutOfBounds { address, bytes: out.len() })?;
        if out.len() > 1 && self.straddles_region(address, out.len()) {
            let mut bytes = (address..).zip(out.chunks_mut(1));
            return bytes.try_for_each(|(address, byte)| self.read(address, byte));
        }
        for (start, within, part) in split(address, out.len()) {
            match self.lines.get(&start) {
                Some(line) => out[part].copy_from_slice(&line.bytes[within]),
                None => {
                    let at = start + within.start as u64;
                    generate(content, &self.palettes, at, &mut out[part]);
                }
            }
        }
        Ok(())
    }

    pub fn write(&mut self, address: u64, data: &[u8]) -> Result<(), OutOfBounds> {
        self.put(address, data, true)
    }

    /// Changes what memory holds at first. The bytes do not count as written.
    pub fn preset(&mut self, address: u64, data: &[u8]) -> Result<(), OutOfBounds> {
        self.put(address, data, false)
    }

    #[inline]
    fn put(&mut self, address: u64, data: &[u8], counts: bool) -> Result<(), OutOfBounds> {
        if let Some((index, range)) = self.mapped(address, data.len()) {
            self.regions[index].bytes[range].copy_from_slice(data);
            return Ok(());
        }
        let content = self.content.ok_or(OutOfBounds { address, bytes: data.len() })?;
        if data.len() > 1 && self.straddles_region(address, data.len()) {
            let mut bytes = (address..).zip(data.chunks(1));
            return bytes.try_for_each(|(address, byte)| self.put(address, byte, counts));
        }
        for (start, within, part) in split(address, data.len()) {
            let line = self.lines.entry(start).or_insert_with(|| {
                let mut bytes = [0; LINE];
                generate(content, &self.palettes, start, &mut bytes);
                Line { bytes, written: 0 }
            });
            if counts {
                line.written |= u64::MAX >> (LINE - within.len()) << within.start;
            }
            line.bytes[within].copy_from_slice(&data[part]);
        }
        Ok(())
    }

    /// Reads a little-endian integer of up to 8 bytes.
    pub fn load(&self, address: u64, bytes: usize) -> Result<u64, OutOfBounds> {
        let mut value = [0; 8];
        self.read(address, &mut value[..bytes])?;
        Ok(u64::from_le_bytes(value))
    }

    /// Writes the low `bytes` of an integer.
    pub fn store(&mut self, address: u64, bytes: usize, value: u64) -> Result<(), OutOfBounds> {
        self.write(address, &value.to_le_bytes()[..bytes])
    }

    #[inline]
    fn mapped(&self, address: u64, bytes: usize) -> Option<(usize, Range<usize>)> {
        let index =
            self.regions.partition_point(|region| region.start <= address).checked_sub(1)?;
        let start = usize::try_from(address - self.regions[index].start).ok()?;
        let end = start.checked_add(bytes)?;
        (end <= self.regions[index].bytes.len()).then_some((index, start..end))
    }

    fn straddles_region(&self, address: u64, bytes: usize) -> bool {
        let Some(end) = address.checked_add(bytes as u64) else { return false };
        let before_end = &self.regions[..self.regions.partition_point(|region| region.start < end)];
        before_end.last().is_some_and(|region| region.start + region.bytes.len() as u64 > address)
    }
}

/// The offsets at which two stretches of memory differ. It is quick where they mostly agree.
pub fn differing_bytes(one: &[u8], other: &[u8]) -> impl Iterator<Item = usize> {
    let lines = (0..).step_by(LINE).zip(one.chunks(LINE).zip(other.chunks(LINE)));
    lines.filter(|(_, (one, other))| one != other).flat_map(|(start, (one, other))| {
        (start..).zip(one.iter().zip(other)).filter(|(_, (a, b))| a != b).map(|(at, _)| at)
    })
}

/// For each line of an access: its address, the bytes within it, and the bytes of the access.
fn split(address: u64, bytes: usize) -> impl Iterator<Item = (u64, Range<usize>, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let at = address.wrapping_add(done as u64);
        let offset = at as usize % LINE;
        let length = (bytes - done).min(LINE - offset);
        done += length;
        (length > 0).then(|| (at - offset as u64, offset..offset + length, done - length..done))
    })
}

/// Fills `out`, which lies within one line.
fn generate(content: Content, palettes: &[(Range<u64>, Palette)], address: u64, out: &mut [u8]) {
    let line = address & !(LINE as u64 - 1);
    let painted = palettes.iter().rfind(|(range, _)| range.contains(&line));
    let content = painted.map_or(content, |&(_, palette)| Content { palette, ..content });
    let (offset, mut bytes) = ((address - line) as usize, [0; LINE]);
    for dword in offset / 4..(offset + out.len()).div_ceil(4) {
        let value = content.dword(line / 4 + dword as u64);
        bytes[4 * dword..][..4].copy_from_slice(&value.to_le_bytes());
    }
    out.copy_from_slice(&bytes[offset..][..out.len()]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_access_must_lie_within_one_region() {
        let mut memory = Memory::default();
        memory.map(0x100, vec![1, 2, 3, 4, 5, 6]);
        assert_eq!(memory.load(0x102, 4), Ok(0x0605_0403));
        assert_eq!(memory.load(0x103, 4), Err(OutOfBounds { address: 0x103, bytes: 4 }));
        assert!(memory.store(0xff, 2, 0).is_err());
    }

    #[test]
    fn generated_content_does_not_depend_on_how_it_is_read() {
        let mut memory = Memory::generated(Content::GARBAGE);
        memory.map(70, vec![9; 2]);
        let mut whole = [0; 20];
        memory.read(59, &mut whole).unwrap();
        memory.store(40, 1, 0).unwrap();
        let bytes: Vec<_> = (59..79).map(|at| memory.load(at, 1).unwrap() as u8).collect();
        assert_eq!(bytes, whole);
        assert_eq!(whole[11..13], [9, 9]);
    }

    #[test]
    fn writes_are_listed_and_wrap_around() {
        let mut memory = Memory::generated(Content::GARBAGE);
        memory.store(u64::MAX, 2, 0x1234).unwrap();
        assert_eq!(memory.written().collect::<Vec<_>>(), [0, u64::MAX]);
        assert_eq!(memory.load(0, 1), Ok(0x12));
    }
}
