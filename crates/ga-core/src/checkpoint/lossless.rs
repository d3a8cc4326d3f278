//! Finds what `serde_json` would write as `null` without a word, and so could not read back.

use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_json::{Error, Result};

/// A serializer that writes nothing, and fails on such a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Lossless {
    inside_some: bool,
}

macro_rules! accept {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method(self, $(_: $type),*) -> Result<()> {
            Ok(())
        }
    )*};
}

macro_rules! open {
    ($($method:ident($($type:ty),*) $parts:ident)*) => {$(
        type $parts = Self;

        fn $method(self, $(_: $type),*) -> Result<Self> {
            Ok(Self::default())
        }
    )*};
}

impl Serializer for Lossless {
    type Ok = ();
    type Error = Error;

    accept! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_unit_variant(&'static str, u32, &'static str)
    }

    open! {
        serialize_seq(Option<usize>) SerializeSeq
        serialize_tuple(usize) SerializeTuple
        serialize_tuple_struct(&'static str, usize) SerializeTupleStruct
        serialize_tuple_variant(&'static str, u32, &'static str, usize) SerializeTupleVariant
        serialize_map(Option<usize>) SerializeMap
        serialize_struct(&'static str, usize) SerializeStruct
        serialize_struct_variant(&'static str, u32, &'static str, usize) SerializeStructVariant
    }

    fn serialize_f32(self, number: f32) -> Result<()> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<()> {
        match number.is_finite() {
            true => Ok(()),
            false => Err(Error::custom(format!(
                "a genome holds {number}, which JSON cannot"
            ))),
        }
    }

    fn serialize_unit(self) -> Result<()> {
        match self.inside_some {
            true => Err(Error::custom(
                "a genome holds a `Some` that JSON cannot tell from `None`",
            )),
            false => Ok(()),
        }
    }

    fn serialize_none(self) -> Result<()> {
        self.serialize_unit()
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<()> {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        value.serialize(Self { inside_some: true })
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        value: &T,
    ) -> Result<()> {
        value.serialize(Self::default())
    }
}

macro_rules! parts {
    ($($parts:ident { $($method:ident($($name:ty)?))* })*) => {$(
        impl ser::$parts for Lossless {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Result<()> {
                value.serialize(*self)
            })*

            fn end(self) -> Result<()> {
                Ok(())
            }
        }
    )*};
}

parts! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(&'static str) }
    SerializeStructVariant { serialize_field(&'static str) }
}
