//! The counter-mode ciphers of Hadoop's `CryptoCodec`.
//!
//! The keystream follows the position in the file, not in the segment: the byte at position p
//! meets byte p % 16 of the block for the counter IV + p / 16.

use aes::cipher::consts::U16;
use aes::cipher::{BlockCipherEncrypt, InnerIvInit, KeyInit, StreamCipher, StreamCipherSeek};
use ctr::{Ctr128BE, CtrCore};

use crate::base::error::{Error, Result};

pub type Iv = [u8; 16];
pub type Keystream = Box<dyn StreamCipher + Send>;
type KeystreamAt = dyn Fn(&Iv, u64) -> Keystream + Send + Sync;

pub struct Cipher(Box<KeystreamAt>);

impl Cipher {
    /// `suite` is a value of `hadoop.security.crypto.cipher.suite`.
    pub fn new(suite: &str, key: &[u8]) -> Result<Self> {
        let cipher = match suite {
            "AES/CTR/NoPadding" => Self::keyed::<aes::Aes128>(key)
                .or_else(|| Self::keyed::<aes::Aes192>(key))
                .or_else(|| Self::keyed::<aes::Aes256>(key)),
            "SM4/CTR/NoPadding" => Self::keyed::<sm4::Sm4>(key),
            _ => return Err(Error::Invalid(format!("Invalid cipher suite name: {suite}"))),
        };
        let bits = key.len() * 8;
        cipher.ok_or_else(|| Error::Invalid(format!("{suite} cannot use a key of {bits} bits")))
    }

    fn keyed<C>(key: &[u8]) -> Option<Self>
    where
        C: BlockCipherEncrypt<BlockSize = U16> + KeyInit + Clone + Send + Sync + 'static,
    {
        let keyed = C::new_from_slice(key).ok()?;
        Some(Self(Box::new(move |iv, position| {
            let mut stream = Ctr128BE::from_core(CtrCore::inner_iv_init(keyed.clone(), iv.into()));
            stream.seek(position);
            Box::new(stream)
        })))
    }

    pub fn keystream(&self, iv: &Iv, position: u64) -> Keystream {
        self.0(iv, position)
    }
}

/// Random IVs, drawn from the system many at a time.
#[derive(Default)]
pub struct IvSupply(Vec<Iv>);

impl IvSupply {
    pub fn draw(&mut self) -> Result<Iv> {
        loop {
            if let Some(iv) = self.0.pop() {
                return Ok(iv);
            }
            let mut fresh = vec![Iv::default(); 256];
            getrandom::fill(fresh.as_flattened_mut())
                .map_err(|cause| Error::Invalid(format!("cannot draw a random IV: {cause}")))?;
            self.0 = fresh;
        }
    }
}
