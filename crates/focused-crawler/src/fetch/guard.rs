//! Keeps a site from sending the crawler into networks that are not its own.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::FetchError;
use crate::BoxFuture;

/// The kind of network that an address is on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Network {
    /// The public internet.
    #[default]
    Public,
    /// A private network, or a range that is not routed on the internet.
    Private,
    /// This machine.
    Loopback,
    /// The local link, where clouds keep their metadata services.
    LinkLocal,
}

impl Network {
    /// Where an address is. An IPv4 address wrapped in an IPv6 one counts as itself.
    pub fn of(address: IpAddr) -> Self {
        match address {
            IpAddr::V4(address) => Self::of_v4(address),
            IpAddr::V6(address) => Self::of_v6(address),
        }
    }

    fn of_v4(address: Ipv4Addr) -> Self {
        match address.octets() {
            [0 | 127, ..] => Self::Loopback,
            [169, 254, ..] => Self::LinkLocal,
            [10 | 224.., ..] | [100, 64..=127, ..] | [172, 16..=31, ..] => Self::Private,
            [192, 168, ..] | [192, 0, 0, _] | [198, 18..=19, ..] => Self::Private,
            _ => Self::Public,
        }
    }

    fn of_v6(address: Ipv6Addr) -> Self {
        match address.segments() {
            [0, 0, 0, 0, 0, 0 | 0xffff, high, low]
            | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
            | [0x2002, high, low, ..] => {
                Self::of_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)))
            }
            [0xfe80..=0xfebf, ..] => Self::LinkLocal,
            [0x2000..=0x3fff, ..] => Self::Public,
            _ => Self::Private,
        }
    }
}

/// Which addresses a request may go to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reach {
    /// The public internet, and the network of the page that gave the link.
    From(Network),
    /// Any address: the user gave this URL.
    Anywhere,
}

impl Reach {
    /// Whether the request may go to this network.
    pub fn includes(self, network: Network) -> bool {
        self == Self::Anywhere || network == Network::Public || self == Self::From(network)
    }
}

impl Default for Reach {
    fn default() -> Self {
        Self::From(Network::Public)
    }
}

impl From<Network> for Reach {
    fn from(network: Network) -> Self {
        Self::From(network)
    }
}

/// Turns host names into addresses, in place of the system's resolver.
pub trait Resolver: Send + Sync {
    /// The host's addresses. A port other than 0 serves URLs that name no port.
    fn resolve<'a>(&'a self, host: &'a str) -> BoxFuture<'a, io::Result<Vec<SocketAddr>>> {
        Box::pin(async move { Ok(tokio::net::lookup_host((host, 0)).await?.collect()) })
    }

    /// Which network an address is on.
    fn network(&self, address: IpAddr) -> Network {
        Network::of(address)
    }
}

pub(super) struct SystemResolver;

impl Resolver for SystemResolver {}

/// Hands the HTTP client only addresses within reach. As the client connects to the very addresses
/// that were checked, a name that changes its answer gains nothing.
#[derive(Clone)]
pub(super) struct Guard {
    pub resolver: Arc<dyn Resolver>,
    pub reach: Reach,
}

impl Guard {
    pub fn check(&self, address: IpAddr) -> Result<Network, FetchError> {
        let network = self.resolver.network(address);
        if self.reach.includes(network) {
            Ok(network)
        } else {
            Err(FetchError::Guarded(address.to_string()))
        }
    }

    /// For a request through a proxy, which may pick any of the addresses. A name that only the
    /// proxy can resolve counts as public.
    pub async fn check_name(&self, host: &str) -> Result<Network, FetchError> {
        let addresses = self.resolver.resolve(host).await.unwrap_or_default();
        let networks: Vec<Network> = addresses
            .iter()
            .map(|address| self.check(address.ip()))
            .collect::<Result<_, _>>()?;
        // Were one address public, a public server could pass for a private one.
        let shared = networks
            .first()
            .filter(|first| networks.iter().all(|network| network == *first));
        Ok(shared.copied().unwrap_or_default())
    }
}

impl reqwest::dns::Resolve for Guard {
    fn resolve(&self, name: reqwest::dns::Name) -> reqwest::dns::Resolving {
        let guard = self.clone();
        Box::pin(async move {
            let mut addresses = guard.resolver.resolve(name.as_str()).await?;
            let had_some = !addresses.is_empty();
            addresses.retain(|address| guard.check(address.ip()).is_ok());
            if had_some && addresses.is_empty() {
                return Err(FetchError::Guarded(name.as_str().to_owned()).into());
            }
            Ok(Box::new(addresses.into_iter()) as reqwest::dns::Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_placed_however_they_are_spelled() {
        for (network, addresses) in [
            (
                Network::Public,
                "192.0.2.1 172.32.0.1 2001:db8::1 ::ffff:192.0.2.1",
            ),
            (
                Network::Private,
                "10.0.0.1 172.31.0.1 192.168.0.1 100.64.0.1 255.255.255.255 fd00::1 2002:a00:1::",
            ),
            (
                Network::Loopback,
                "127.9.9.9 0.0.0.0 ::1 :: ::ffff:127.0.0.1 64:ff9b::7f00:1",
            ),
            (Network::LinkLocal, "169.254.0.1 fe80::1"),
        ] {
            for address in addresses.split(' ') {
                assert_eq!(Network::of(address.parse().unwrap()), network, "{address}");
            }
        }
    }

    #[test]
    fn a_page_leads_to_its_own_network_and_the_public_one() {
        let reach = Reach::From(Network::Private);
        assert!(reach.includes(Network::Public) && reach.includes(Network::Private));
        assert!(!reach.includes(Network::Loopback) && !reach.includes(Network::LinkLocal));
    }
}
