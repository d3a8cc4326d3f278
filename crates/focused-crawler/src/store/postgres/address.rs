//! Reads a `postgres://` URL, and connects to it.

use std::fmt::{self, Write};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::explain;
use crate::Error;
use crate::store::packed::Fallible;
use crate::tls::Trust;

const DEFAULT_SCHEMA: &str = "evoforage";
const DEFAULT_PORT: u16 = 5432;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a server may be out of reach before the connection counts as broken.
const PATIENCE: Duration = Duration::from_secs(60);

/// Where a crawl is. It is shown without user and password.
pub(super) struct Address {
    config: Config,
    trust: Trust,
    /// Safe within SQL: it has only lower-case letters, digits and underscores.
    pub schema: String,
}

fn invalid(problem: impl fmt::Display) -> Error {
    Error::setting("store", problem)
}

impl Address {
    pub fn parse(url: &str) -> Result<Self, Error> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(invalid(
                "expected a URL such as postgres://user@host/database",
            ));
        }
        // Else a part of the password would be taken for the host, and shown.
        if let Some((login, rest)) = url.split_once('@')
            && (login.contains('?') || rest.contains('@'))
        {
            return Err(invalid(
                "in a name or a password, write @ as %40 and ? as %3F",
            ));
        }
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut schema, mut uses_tls, mut roots) = (DEFAULT_SCHEMA.to_owned(), None, None);
        let mut passed_on = Vec::new();
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            let value = percent_decode_str(value).decode_utf8_lossy();
            match (name, &*value) {
                ("schema", _) => schema = value.into_owned(),
                ("sslrootcert", "system") => roots = Some(Trust::System),
                ("sslrootcert", file) => roots = Some(read_roots(file)?),
                ("sslmode", "disable") => uses_tls = Some(false),
                ("sslmode", "require" | "verify-ca" | "verify-full") => uses_tls = Some(true),
                ("sslmode", _) => return Err(invalid("sslmode must be disable or verify-full")),
                _ => passed_on.push(pair),
            }
        }
        let is_plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
        if !(1..64).contains(&schema.len()) || !schema.bytes().all(is_plain) {
            return Err(invalid(
                "a schema's name has 1 to 63 lower-case letters, digits and underscores",
            ));
        }

        let parsed = format!("{base}?{}", passed_on.join("&")).parse::<Config>();
        let mut config = parsed.map_err(|error| {
            // What follows an & in a password would be quoted as an unknown option.
            invalid(if query.contains("password=") {
                error.to_string()
            } else {
                explain(&error)
            })
        })?;
        if config.get_hosts().is_empty() {
            return Err(invalid("the URL names no host"));
        }
        let trust = if uses_tls.unwrap_or(roots.is_some()) {
            config.ssl_mode(SslMode::Require);
            roots.unwrap_or(Trust::System)
        } else {
            config.ssl_mode(SslMode::Disable);
            Trust::nobody()
        };
        fill_in_defaults(&mut config);
        Ok(Self {
            config,
            trust,
            schema,
        })
    }

    /// The connection gets a thread of its own, so that its client can be waited for anywhere,
    /// even within another runtime. The thread ends with the client.
    pub fn connect(&self) -> Fallible<Client> {
        let tls = MakeRustlsConnect::new(self.trust.client_settings()?);
        let config = self.config.clone();
        let limit = *config.get_connect_timeout().unwrap_or(&CONNECT_TIMEOUT);
        let limit = limit.saturating_mul(config.get_hosts().len() as u32);
        let (sender, receiver) = std::sync::mpsc::channel();
        let serve = move || -> Fallible<()> {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            runtime.block_on(async {
                let connected = tokio::time::timeout(limit, config.connect(tls)).await;
                let (client, connection) =
                    connected.map_err(|_| format!("no answer within {} s", limit.as_secs()))??;
                // The client learns of a failure at its next request.
                if sender.send(client).is_ok() {
                    let _ = connection.await;
                }
                Ok(())
            })
        };
        let thread = std::thread::Builder::new().name("postgres".to_owned());
        let thread = thread.spawn(serve)?;
        receiver.recv().map_err(|_| match thread.join() {
            Ok(Err(error)) => error,
            _ => "the connection's thread failed".into(),
        })
    }
}

fn read_roots(file: &str) -> Result<Trust, Error> {
    let pem = std::fs::read(file).map_err(|error| error.to_string());
    pem.and_then(|pem| Trust::from_pem(&pem))
        .map_err(|problem| invalid(format_args!("cannot use sslrootcert {file}: {problem}")))
}

fn fill_in_defaults(config: &mut Config) {
    if config.get_password().is_none()
        && let Ok(password) = std::env::var("PGPASSWORD")
    {
        config.password(password);
    }
    if config.get_application_name().is_none() {
        config.application_name("evoforage");
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(PATIENCE);
    }
    config.keepalives_idle(config.get_keepalives_idle().min(PATIENCE / 2));
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("postgres://")?;
        let ports = self.config.get_ports();
        for (index, host) in self.config.get_hosts().iter().enumerate() {
            if index > 0 {
                f.write_char(',')?;
            }
            match host {
                Host::Tcp(name) if name.contains(':') => write!(f, "[{name}]")?,
                Host::Tcp(name) => f.write_str(name)?,
                #[cfg(unix)]
                Host::Unix(folder) => f.write_str(&folder.to_string_lossy().replace('/', "%2F"))?,
            }
            let port = ports.get(index).or(ports.first());
            write!(f, ":{}", port.unwrap_or(&DEFAULT_PORT))?;
        }
        write!(f, "/{}", self.config.get_dbname().unwrap_or_default())?;
        if self.schema != DEFAULT_SCHEMA {
            write!(f, "?schema={}", self.schema)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn our_own_options_are_taken_out_and_the_rest_passed_on() {
        let url = "postgresql://kim:p%40ss@db.test/web?schema=mosses&connect_timeout=3&sslmode=verify-full";
        let address = Address::parse(url).unwrap();
        assert_eq!(
            address.to_string(),
            "postgres://db.test:5432/web?schema=mosses"
        );
        assert_eq!(address.config.get_password(), Some(&b"p@ss"[..]));
        assert_eq!(address.config.get_ssl_mode(), SslMode::Require);
        assert_eq!(
            address.config.get_connect_timeout(),
            Some(&Duration::from_secs(3))
        );
    }

    #[test]
    fn malformed_urls_are_refused_with_the_cause() {
        for (url, cause) in [
            ("mysql://db.test/web", "expected a URL"),
            ("postgres:///web", "no host"),
            ("postgres://db.test/web?schema=a\";--", "schema's name"),
            ("postgres://db.test/web?sslmode=prefer", "verify-full"),
            (
                "postgres://db.test/web?sslrootcert=absent.pem",
                "absent.pem",
            ),
            ("postgres://db.test/web?colour=red", "colour"),
        ] {
            let message = Address::parse(url).err().unwrap().to_string();
            assert!(message.contains(cause), "{url}: {message}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_part_of_a_badly_escaped_password_is_shown(
            password in "(qq|[@:/?&=#%,\\[\\] é]){1,6}",
            tail in "([@:/?&=%,\\[\\]é1]|schema|port){0,5}",
        ) {
            for url in [
                format!("postgres://kim:{password}@db.test/web{tail}"),
                format!("postgres://db.test/web?password={password}&{tail}"),
            ] {
                let shown = Address::parse(&url).map_or_else(|error| error.to_string(), |address| address.to_string());
                prop_assert!(!shown.contains("qq"), "{url}: {shown}");
            }
        }
    }
}
