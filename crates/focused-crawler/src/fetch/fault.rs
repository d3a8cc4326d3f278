//! The failures that may pass, and how much patience each is worth.

use super::FetchError;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    /// The server says that it has too much to do.
    Overload,
    Connection,
    Timeout,
    /// Another 5xx, which is more likely the page's fault than the host's.
    Page,
}

impl Fault {
    /// Of a status, or of the lack of one.
    pub fn of(result: Result<u16, &FetchError>) -> Option<Self> {
        match result {
            Ok(429 | 502..=504) => Some(Self::Overload),
            Ok(500..) => Some(Self::Page),
            Ok(408) | Err(FetchError::Timeout) => Some(Self::Timeout),
            Err(FetchError::Connection(_)) => Some(Self::Connection),
            _ => None,
        }
    }

    pub fn attempts(self) -> u8 {
        match self {
            Self::Overload => 5,
            Self::Connection | Self::Page => 3,
            Self::Timeout => 2,
        }
    }

    pub fn most_doublings(self) -> u32 {
        match self {
            Self::Overload | Self::Connection => 6,
            Self::Timeout | Self::Page => 2,
        }
    }
}
