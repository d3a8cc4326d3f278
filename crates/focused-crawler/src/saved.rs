//! The form in which a snapshot holds long lists: in parts, so that no second copy is ever in memory.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

const PART_BYTES: usize = 64 << 10;

pub(crate) fn write_bytes(out: &mut dyn Write, bytes: &[u8]) -> io::Result<()> {
    out.write_all(&(bytes.len() as u64).to_le_bytes())?;
    out.write_all(bytes)
}

pub(crate) fn read_bytes(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    input.read_exact(&mut length)?;
    let (length, mut bytes) = (u64::from_le_bytes(length), Vec::new());
    bytes.try_reserve_exact(length as usize)?;
    if input.take(length).read_to_end(&mut bytes)? as u64 == length {
        Ok(bytes)
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

/// An empty part ends the list.
pub(crate) fn write_list(
    out: &mut dyn Write,
    items: impl IntoIterator<Item = impl Serialize>,
) -> io::Result<()> {
    let mut part = Vec::new();
    for item in items {
        part = postcard::to_extend(&item, part)
            .map_err(|error| io::Error::other(error.to_string()))?;
        if part.len() >= PART_BYTES {
            write_bytes(out, &part)?;
            part.clear();
        }
    }
    if !part.is_empty() {
        write_bytes(out, &part)?;
    }
    write_bytes(out, &[])
}

pub(crate) fn read_list<S: DeserializeOwned, T, L: Default + Extend<T>>(
    input: &mut dyn Read,
    convert: impl Fn(S) -> T,
) -> io::Result<L> {
    let mut list = L::default();
    loop {
        let part = read_bytes(input)?;
        if part.is_empty() {
            return Ok(list);
        }
        let mut rest = part.as_slice();
        while !rest.is_empty() {
            let item;
            (item, rest) = postcard::take_from_bytes(rest)
                .map_err(|error| io::Error::other(error.to_string()))?;
            list.extend([convert(item)]);
        }
    }
}
