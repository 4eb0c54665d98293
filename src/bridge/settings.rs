//! Reads an `io.spillway.bridge.NativeSettings`.

use std::sync::Arc;

use jni::objects::{JByteArray, JObject};
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};

use super::upcalls::{Java, string};
use crate::cipher::Cipher;
use crate::codec::Codec;
use crate::error::{Error, Result};
use crate::key::Layout;
use crate::settings::Settings;

struct Fields<'a, 'local> {
    env: &'a mut Env<'local>,
    object: &'a JObject<'local>,
}

impl Fields<'_, '_> {
    fn number<T: TryFrom<i64>>(&mut self, name: &JNIStr) -> Result<T> {
        let number = self.env.get_field(self.object, name, jni_sig!("J"))?.j()?;
        T::try_from(number).map_err(|_| Error::Invalid(format!("{name} cannot be {number}")))
    }

    fn flag(&mut self, name: &JNIStr) -> Result<bool> {
        Ok(self.env.get_field(self.object, name, jni_sig!("Z"))?.z()?)
    }

    /// `None` for the empty string.
    fn name(&mut self, name: &JNIStr) -> Result<Option<String>> {
        let value = self.env.get_field(self.object, name, jni_sig!("Ljava/lang/String;"))?;
        Ok(Some(string(self.env, value)?).filter(|name| !name.is_empty()))
    }

    fn layout(&mut self) -> Result<Option<Layout>> {
        let Some(name) = self.name(jni_str!("layout"))? else { return Ok(None) };
        Layout::named(&name)
            .map(Some)
            .ok_or_else(|| Error::Invalid(format!("no layout is called {name}")))
    }

    fn codec(&mut self, java: &Java) -> Result<Option<Codec>> {
        let Some(name) = self.name(jni_str!("codec"))? else { return Ok(None) };
        let parameter = jni_str!("codecParameter");
        Ok(Some(match name.as_str() {
            "zlib" => Codec::Zlib { level: self.number(parameter)? },
            "gzip" => Codec::Gzip { level: self.number(parameter)? },
            "snappy" => Codec::Snappy { buffer_len: self.number(parameter)? },
            "lz4" => Codec::Lz4 { buffer_len: self.number(parameter)? },
            "zstd" => Codec::Zstd { level: self.number(parameter)? },
            "java" => Codec::Job(Arc::new(java.clone())),
            _ => return Err(Error::Invalid(format!("no codec is called {name}"))),
        }))
    }

    fn cipher(&mut self) -> Result<Option<Arc<Cipher>>> {
        let Some(suite) = self.name(jni_str!("cipherSuite"))? else { return Ok(None) };
        let key = self.env.get_field(self.object, jni_str!("cipherKey"), jni_sig!("[B"))?.l()?;
        let key = self.env.cast_local::<JByteArray>(key)?;
        Ok(Some(Arc::new(Cipher::new(&suite, &self.env.convert_byte_array(&key)?)?)))
    }
}

pub fn read<'local>(
    env: &mut Env<'local>,
    object: &JObject<'local>,
    java: &Java,
) -> Result<Settings> {
    let mut fields = Fields { env, object };
    let pool_len = fields.number(jni_str!("poolBytes"))?;
    Ok(Settings {
        partitions: fields.number(jni_str!("partitions"))?,
        pool_len,
        spill_share: fields.env.get_field(object, jni_str!("spillShare"), jni_sig!("D"))?.d()?,
        merge_factor: fields.number(jni_str!("mergeFactor"))?,
        index_cache_len: fields.number(jni_str!("indexCacheBytes"))?,
        parallel: fields.flag(jni_str!("parallel"))?,
        layout: fields.layout()?,
        comparator: Arc::new(java.clone()),
        combiner: fields.flag(jni_str!("hasCombiner"))?.then(|| Arc::new(java.clone()) as _),
        codec: fields.codec(java)?,
        plain_spill_len: fields.number(jni_str!("plainSpillBytes"))?,
        cipher: fields.cipher()?,
        output_mode: fields.number(jni_str!("outputMode"))?,
        write_limit: fields.number(jni_str!("writeLimitBytes"))?,
    })
}
