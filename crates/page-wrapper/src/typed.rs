//! Reads a record into a user's own type.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

use crate::{Error, Record, Value};

impl Record {
    /// Reads the record into a type of yours. A number or `bool` is parsed from its text, and a
    /// missing value fills an `Option`, or a field with `#[serde(default)]`.
    ///
    /// ```
    /// #[derive(serde::Deserialize)]
    /// struct Book {
    ///     pages: u32,
    ///     isbn: Option<String>,
    /// }
    ///
    /// let book: Book = page_wrapper::Record::new().with("pages", "212").deserialize()?;
    /// assert_eq!((book.pages, book.isbn), (212, None));
    /// # Ok::<(), page_wrapper::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Deserialize`], which names the field that is missing or does not parse.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let cells = self
            .iter()
            .map(|(field, value)| (field, Cell { field, value }));
        T::deserialize(MapDeserializer::new(cells))
    }
}

impl de::Error for Error {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self::Deserialize(message.to_string())
    }
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    field: &'a str,
    value: &'a Value,
}

impl<'de> IntoDeserializer<'de, Error> for Cell<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! parsed {
    ($($method:ident $visit:ident $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            let text = self.value.to_string();
            let parsed = text.parse::<$type>().map_err(|_| {
                Error::Deserialize(format!("field `{}`: {text:?} is no {}", self.field, stringify!($type)))
            });
            visitor.$visit(parsed?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Cell<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Text(text) => visitor.visit_str(text),
            Value::Number(digits) if digits.parse::<i64>().is_ok() => self.deserialize_i64(visitor),
            Value::Number(_) => self.deserialize_f64(visitor),
            Value::List(_) => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = match self.value {
            Value::List(items) => items,
            single => std::slice::from_ref(single),
        };
        SeqDeserializer::new(items.iter().map(|value| Cell { value, ..self }))
            .deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.value.to_string().into_deserializer())
    }

    parsed! {
        deserialize_bool visit_bool bool, deserialize_char visit_char char,
        deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16, deserialize_i32 visit_i32 i32, deserialize_i64 visit_i64 i64,
        deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16, deserialize_u32 visit_u32 u32, deserialize_u64 visit_u64 u64,
        deserialize_i128 visit_i128 i128, deserialize_u128 visit_u128 u128,
        deserialize_f32 visit_f32 f32, deserialize_f64 visit_f64 f64,
        deserialize_str visit_string String, deserialize_string visit_string String
    }

    serde::forward_to_deserialize_any! {
        bytes byte_buf unit unit_struct tuple tuple_struct map struct identifier ignored_any
    }
}
