//! The checksums that end every stored block. They find any damage, and mend a single flipped bit.

use xxhash_rust::xxh3::xxh3_64;

/// A CRC-32, which locates a flipped bit, and an unrelated hash, which confirms the repair.
pub const SEAL: usize = 8;
const POLYNOMIAL: u32 = 0xedb8_8320;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Intact,
    Mended,
    Damaged,
}

/// Seals `bytes[start..]`.
pub fn seal(bytes: &mut Vec<u8>, start: usize) {
    let sums = [crc32fast::hash(&bytes[start..]), xxh3_64(&bytes[start..]) as u32];
    bytes.extend(sums.into_iter().flat_map(u32::to_le_bytes));
}

/// Checks a block that ends with its seal.
pub fn unseal(block: &mut [u8]) -> Verdict {
    let Some((data, sums)) = block.split_last_chunk_mut::<SEAL>() else { return Verdict::Damaged };
    let sums = u64::from_le_bytes(*sums);
    let (syndrome, hash) = (crc32fast::hash(data) ^ sums as u32, (sums >> 32) as u32);
    if syndrome == 0 {
        return Verdict::Intact;
    }
    // The CRC is linear: a flip n bits before the end changes it by the register's nth state after 1.
    let states = std::iter::successors(Some(POLYNOMIAL), |state| Some((state >> 1) ^ ((state & 1) * POLYNOMIAL)));
    if let Some(back) = states.take(data.len() * 8).position(|state| state == syndrome) {
        data[data.len() - 1 - back / 8] ^= 0x80 >> (back % 8);
    }
    if xxh3_64(data) as u32 == hash { Verdict::Mended } else { Verdict::Damaged }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_one_bit_is_mended_and_two_are_found() {
        let data: Vec<u8> = (0..=200).collect();
        let mut sealed = data.clone();
        seal(&mut sealed, 0);
        assert_eq!(unseal(&mut sealed), Verdict::Intact);
        for bit in 0..(data.len() + 4) * 8 {
            let mut block = sealed.clone();
            block[bit / 8] ^= 1 << (bit % 8);
            let mut twice = block.clone();
            assert_eq!(unseal(&mut block), Verdict::Mended);
            assert_eq!(block[..data.len()], data);
            twice[(bit / 8 + 50) % data.len()] ^= 1;
            assert_eq!(unseal(&mut twice), Verdict::Damaged);
        }
    }
}
